<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.testsift</groupId>
    <artifactId>testsift-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>testsift-gradle-plugin</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.testsift</groupId>
      <artifactId>testsift-plugin-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Gradle's API from Maven Central, so that building the plugin needs no Gradle. -->
    <dependency>
      <groupId>dev.gradleplugins</groupId>
      <artifactId>gradle-api</artifactId>
      <version>8.11.1</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Overloads in Gradle's API name Groovy's Closure. -->
    <dependency>
      <groupId>org.codehaus.groovy</groupId>
      <artifactId>groovy</artifactId>
      <version>3.0.22</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>javax.inject</groupId>
      <artifactId>javax.inject</artifactId>
      <version>1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
