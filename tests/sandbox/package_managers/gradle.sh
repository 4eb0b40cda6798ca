. ./java_trust.sh
settings=~/.gradle/gradle.properties

publish() {
    mkdir -p test/word/1
    echo '<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>word</artifactId>
        <version>1</version></project>' >test/word/1/word-1.pom
    echo content >test/word/1/word-1.jar
}

configure() {
    make_trust_store PKCS12
    mkdir -p ~/.gradle
    printf 'repoUrl=https://%s/\nrepoUser=builder\nrepoPassword=%s\n' "$REGISTRY" "$PASSWORD" >"$settings"
    touch settings.gradle
    cat >build.gradle <<'END'
repositories { maven { url = repoUrl; credentials { username = repoUser; password = repoPassword } } }
configurations { words }
dependencies { words 'test:word:1' }
print configurations.words.singleFile.text
END
}

# Java takes the home from the account, not from HOME.
fetch() {
    gradle -g ~/.gradle -q --no-daemon ${1:+--offline} projects >said
    grep -x content said
}
