# What Maven and Gradle share.
store=~/certs/trust.jks
trusts="JAVA_TOOL_OPTIONS=-Djavax.net.ssl.trustStore=$store -Djavax.net.ssl.trustStorePassword=changeit"

make_trust_store() {
    keytool -importcert -noprompt -file "$CA" -keystore "$store" -storetype "$1" -storepass changeit
}
