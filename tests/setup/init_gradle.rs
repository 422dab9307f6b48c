use crate::{Folder, assert_ends, assert_init, assert_init_changes_nothing};

const GROOVY: (&str, &str) = ("build.gradle", "id 'dev.testsift' version 'VERSION'");
const KOTLIN: (&str, &str) = ("build.gradle.kts", "id(\"dev.testsift\") version \"VERSION\"");

/// `init` adds what is between « and », with its line for `LINE`.
#[track_caller]
fn assert_adds(languages: &[(&str, &str)], script: &str) {
    let parts: Vec<_> = script.split(['«', '»']).collect();
    for (name, line) in languages {
        assert_init(name, &[parts[0], parts[2]].concat(), &parts.concat().replace("LINE", line));
    }
}

#[test]
fn the_line_joins_the_plugins_block() {
    for script in [
        "plugins {\n«\tLINE\n»\tid(\"java\")\n}\n",
        "plugins { // ours {\n«  LINE\n»  // id(\"dev.testsift\")\n  id(\"java\") }",
        "plugins\n{\n«    LINE\n»}\n",
        "plugins {« LINE;» id(\"java\") }\n",
        "plugins{« LINE »}",
    ] {
        assert_adds(&[GROOVY, KOTLIN], script);
    }
}

#[test]
fn a_new_block_follows_the_header_imports_and_buildscript() {
    for script in [
        "«plugins {\n    LINE\n}\n»",
        "«plugins {\n    LINE\n}\n\n»// Our group.\ngroup = \"a\"\n",
        "/*\n * Licence\n\n */\n\n«plugins {\n    LINE\n}\n\n»group = \"a\"\n",
        "import a.B\nbuildscript\n{\n  x(\"}\")\n}\n«\nplugins {\n    LINE\n}\n»\ngroup = \"a\"\n",
        "buildscript { }«\n\nplugins {\n    LINE\n}\n»",
    ] {
        assert_adds(&[GROOVY, KOTLIN], script);
    }
    assert_adds(&[KOTLIN], "@file:Suppress(\n  \"X\",\n)\n«\nplugins {\n    LINE\n}\n\n»val a = 1\n");
}

#[test]
fn comments_strings_and_inner_blocks_are_not_the_plugins_block() {
    let new = "«plugins {\n    LINE\n}\n\n»";
    for rest in [
        "// plugins { id(\"dev.testsift\") }\n",
        "/* plugins {\n} */ x()\n",
        "x(\"\"\"\nplugins {\n}\"\"\", \"https://a/${y(\"}\")}\\\" plugins { \")\n",
        "gradlePlugin {\n  plugins {\n  }\n}\nproject.plugins { }\n",
    ] {
        assert_adds(&[GROOVY, KOTLIN], &format!("{new}{rest}"));
    }
    assert_adds(&[KOTLIN], &format!("{new}/* /* */ plugins {{ }} */\n"));
    assert_adds(&[GROOVY], "/* /* */ plugins {« LINE »}\nx = ~/it's/\n");
}

#[test]
fn other_ways_to_apply_the_plugin_count() {
    for script in ["plugins { alias(libs.plugins.testsift) }", "apply plugin: 'dev.testsift'"] {
        assert_init_changes_nothing("build.gradle", script, 0, "already has the plugin");
    }
    let held_back = "plugins { id 'dev.testsift' version '1' apply false }";
    assert_init_changes_nothing("build.gradle", held_back, 0, "remove its `apply false`");
}

#[test]
fn a_script_with_no_place_for_the_line_is_refused_and_kept() {
    assert_init_changes_nothing("build.gradle", "ext.a = 1\nbuildscript { }\n", 1, "move `buildscript`");
    assert_init_changes_nothing("build.gradle", "plugins {\n", 1, "not closed");
}

#[test]
fn a_root_without_a_script_gets_one_in_the_language_of_its_settings() {
    let folder = Folder::with(&[("settings.gradle.kts", "include(\"app\")"), ("app/build.gradle", "")]);
    assert_ends(folder.testsift("init").current_dir(folder.path("app")), 0, "build.gradle.kts");
    assert!(folder.read("build.gradle.kts").contains("id(\"dev.testsift\")"));
    assert_eq!(folder.read("app/build.gradle"), "");
}
