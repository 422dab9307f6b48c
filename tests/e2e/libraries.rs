//! The libraries that a project can depend on, as `group:artifact:version`.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum JUnit {
    Four,
    Five,
    Six,
    /// JUnit 4 tests on the JUnit Platform.
    Vintage,
}

impl JUnit {
    pub fn named(name: &str) -> Option<JUnit> {
        [JUnit::Four, JUnit::Five, JUnit::Six, JUnit::Vintage].into_iter().find(|junit| junit.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            JUnit::Four => "junit4",
            JUnit::Five => "junit5",
            JUnit::Six => "junit6",
            JUnit::Vintage => "vintage",
        }
    }

    pub fn is_jupiter(self) -> bool {
        matches!(self, JUnit::Five | JUnit::Six)
    }

    pub fn imports(self) -> &'static str {
        if self.is_jupiter() {
            "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*; "
        } else {
            "import org.junit.*; import static org.junit.Assert.*; "
        }
    }

    pub fn artifacts(self) -> &'static [&'static str] {
        match self {
            JUnit::Four => &["junit:junit:4.13.2"],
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
        _ => return None,
    })
}
