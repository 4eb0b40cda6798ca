# What npm, pnpm and Yarn share.
trusts=

publish() {
    mkdir package
    echo '{"name": "word", "version": "1.0.0"}' >package/package.json
    echo content >package/file
    tar czf word.tgz package
    echo "{\"name\": \"word\", \"dist-tags\": {\"latest\": \"1.0.0\"}, \"time\": {\"1.0.0\": \"2020-01-01T00:00:00Z\"},
        \"versions\": {\"1.0.0\": {\"name\": \"word\",
        \"version\": \"1.0.0\", \"dist\": {\"tarball\": \"https://$REGISTRY/word.tgz\",
        \"shasum\": \"$(sha1sum word.tgz | cut -c-40)\"}}}}" >word
}

configure() {
    mkdir -p "${settings%/*}" "$cache"
    printf 'registry=https://%s/\n//%s/:_authToken=%s\nalways-auth=true\nupdate-notifier=false\n' \
        "$REGISTRY" "$REGISTRY" "$PASSWORD" >"$settings"
    echo "cafile=$CA" >~/.npmrc
    echo '{"name": "demo", "version": "1.0.0", "license": "MIT", "dependencies": {"word": "1.0.0"}}' >package.json
}
