//! The libraries that a project can depend on, as `group:artifact:version`.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum JUnit {
    Four,
    Five,
    Six,
    /// JUnit 4 tests on the JUnit Platform.
    Vintage,
    /// In JUnit's place, with Surefire's own provider.
    TestNg,
}

impl JUnit {
    pub fn named(name: &str) -> Option<JUnit> {
        [JUnit::Four, JUnit::Five, JUnit::Six, JUnit::Vintage, JUnit::TestNg]
            .into_iter()
            .find(|junit| junit.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            JUnit::Four => "junit4",
            JUnit::Five => "junit5",
            JUnit::Six => "junit6",
            JUnit::Vintage => "vintage",
            JUnit::TestNg => "testng",
        }
    }

    pub fn is_jupiter(self) -> bool {
        matches!(self, JUnit::Five | JUnit::Six)
    }

    pub fn imports(self) -> &'static str {
        if self.is_jupiter() {
            "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*; "
        } else if self == JUnit::TestNg {
            "import org.testng.annotations.*; import static org.testng.Assert.*; "
        } else {
            "import org.junit.*; import static org.junit.Assert.*; "
        }
    }

    pub fn artifacts(self) -> &'static [&'static str] {
        match self {
            JUnit::Four => &["junit:junit:4.13.2"],
            JUnit::TestNg => &["org.testng:testng:7.12.0"],
            JUnit::Five => &[
                "org.junit.jupiter:junit-jupiter-engine:5.14.5",
                "org.junit.jupiter:junit-jupiter-params:5.14.5",
                "org.junit.platform:junit-platform-launcher:1.14.5",
            ],
            JUnit::Six => &[
                "org.junit.jupiter:junit-jupiter-engine:6.1.3",
                "org.junit.jupiter:junit-jupiter-params:6.1.3",
                "org.junit.platform:junit-platform-launcher:6.1.3",
            ],
            JUnit::Vintage => &[
                "junit:junit:4.13.2",
                "org.junit.vintage:junit-vintage-engine:5.14.5",
                "org.junit.platform:junit-platform-launcher:1.14.5",
            ],
        }
    }
}

/// What a word after `needs:` stands for.
pub fn artifacts(need: &str) -> Option<&'static [&'static str]> {
    Some(match need {
        "archunit" => &["com.tngtech.archunit:archunit-junit5:1.5.0"],
        "cucumber" => &[
            "io.cucumber:cucumber-java:7.34.8",
            "io.cucumber:cucumber-junit-platform-engine:7.34.8",
            "org.junit.platform:junit-platform-suite:1.14.5",
        ],
        "kotest" => &["io.kotest:kotest-runner-junit5-jvm:6.2.4"],
        "kotlinc" => &[
            "org.jetbrains.kotlin:kotlin-stdlib:2.2.21",
            "org.jetbrains.kotlin:kotlin-reflect:2.2.21",
            "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2",
        ],
        "lombok" => &["org.projectlombok:lombok:1.18.48"],
        "mockk" => &["io.mockk:mockk-jvm:1.14.12"],
        "spock" => &["org.spockframework:spock-core:2.4-groovy-4.0"],
        "caffeine" => &["com.github.ben-manes.caffeine:caffeine:3.3.1"],
        "jackson" => &["com.fasterxml.jackson.core:jackson-databind:2.22.4"],
        "kotlin" => &["org.jetbrains.kotlin:kotlin-stdlib:2.2.21"],
        "testcontainers" => &["org.testcontainers:testcontainers:1.21.4"],
        "mockito" => &["org.mockito:mockito-core:5.24.0"],
        "thymeleaf" => &["org.thymeleaf:thymeleaf-spring6:3.1.3.RELEASE"],
        // Spring 7 and Boot 4 need JUnit 6.
        "spring" => &["org.springframework:spring-context:6.2.19", "org.springframework:spring-test:6.2.19"],
        "spring-boot" => &[
            "org.springframework.boot:spring-boot-starter:3.5.16",
            "org.springframework.boot:spring-boot-test:3.5.16",
            "org.springframework:spring-test:6.2.19",
        ],
        "spring-jpa" => &[
            "org.springframework.boot:spring-boot-starter-data-jpa:3.5.16",
            "org.springframework.boot:spring-boot-starter-test:3.5.16",
            "com.h2database:h2:2.3.232",
            "org.flywaydb:flyway-core:11.7.2",
        ],
        _ => return None,
    })
}

/// The Maven plugin that compiles the sources which go with a word after `needs:`.
pub fn compiler(need: &str) -> Option<&'static str> {
    Some(match need {
        "kotlinc" => {
            "<plugin><groupId>org.jetbrains.kotlin</groupId><artifactId>kotlin-maven-plugin</artifactId>\
             <version>2.2.21</version><configuration><useDaemon>false</useDaemon></configuration>\
             <executions><execution><id>main</id><goals><goal>compile</goal></goals>\
             <configuration><sourceDirs><dir>src/main/kotlin</dir></sourceDirs></configuration></execution>\
             <execution><id>test</id><goals><goal>test-compile</goal></goals>\
             <configuration><sourceDirs><dir>src/test/kotlin</dir></sourceDirs></configuration></execution>\
             </executions></plugin>\n"
        }
        "spock" => {
            "<plugin><groupId>org.codehaus.gmavenplus</groupId><artifactId>gmavenplus-plugin</artifactId>\
             <version>4.2.1</version>\
             <executions><execution><goals><goal>compileTests</goal></goals></execution></executions></plugin>\n"
        }
        _ => return None,
    })
}
