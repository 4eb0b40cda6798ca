. ./java_trust.sh
settings=~/.m2/settings.xml
parent='<groupId>test</groupId><artifactId>word</artifactId><version>1</version>'

# A parent POM, which Maven fetches without needing any plugin.
publish() {
    mkdir -p test/word/1
    echo "<project><modelVersion>4.0.0</modelVersion>$parent<packaging>pom</packaging>
        <properties><word>content</word></properties></project>" >test/word/1/word-1.pom
    sha1sum test/word/1/word-1.pom | cut -c-40 >test/word/1/word-1.pom.sha1
}

configure() {
    make_trust_store JKS
    mkdir -p ~/.m2
    cat >"$settings" <<END
<settings>
  <mirrors><mirror><id>local</id><mirrorOf>*</mirrorOf><url>https://$REGISTRY/</url></mirror></mirrors>
  <servers><server><id>local</id><username>builder</username><password>$PASSWORD</password></server></servers>
</settings>
END
    echo "<project><modelVersion>4.0.0</modelVersion><parent>$parent<relativePath/></parent>
        <artifactId>demo</artifactId><name>\${word}</name></project>" >pom.xml
}

# Java takes the home from the account, not from HOME.
fetch() {
    MAVEN_OPTS="-Duser.home=$HOME" mvn -B -U ${1:+--offline} validate >said || { cat said >&2; return 1; }
    sed -n 's/.*Building \(.*\) 1$/\1/p' said
}
