. ./node_registry.sh
settings=~/.yarnrc.yml trusts=NODE_EXTRA_CA_CERTS=$CA

configure() {
    printf 'npmRegistryServer: "https://%s"\nnpmAuthToken: %s\nnpmAlwaysAuth: true\n' "$REGISTRY" "$PASSWORD" >"$settings"
    printf 'enableTelemetry: false\nhttpRetry: 0\n' >>"$settings"
    echo '{"name": "demo", "dependencies": {"word": "1.0.0"}}' >package.json
    touch yarn.lock
}

# Online it fills ~/.yarn/berry, and offline it fills the project's own cache from there.
fetch() {
    rm -rf .yarn .pnp.*
    [ -z "$1" ] || export YARN_ENABLE_GLOBAL_CACHE=false
    yarn-berry install >&2
    [ -z "$1" ] || ls .yarn/cache/word-*.zip >&2
    node -r ./.pnp.cjs -e 'process.stdout.write(fs.readFileSync(require.resolve("word/file")))'
}
