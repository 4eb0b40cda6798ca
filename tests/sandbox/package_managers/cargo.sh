settings=~/.cargo/config.toml trusts=CARGO_HTTP_CAINFO=$CA

publish() {
    mkdir -p word-1.0.0/src wo/rd word/1.0.0
    printf '[package]\nname = "word"\nversion = "1.0.0"\n' >word-1.0.0/Cargo.toml
    echo 'pub const WORD: &str = "content";' >word-1.0.0/src/lib.rs
    tar czf word/1.0.0/download word-1.0.0
    sum=$(sha256sum word/1.0.0/download | cut -c-64)
    echo "{\"name\":\"word\",\"vers\":\"1.0.0\",\"deps\":[],\"features\":{},\"cksum\":\"$sum\"}" >wo/rd/word
    echo "{\"dl\":\"https://$REGISTRY\",\"auth-required\":true}" >config.json
}

configure() {
    mkdir -p ~/.cargo src
    cat >"$settings" <<END
[registries.local]
index = "sparse+https://$REGISTRY/"
credential-provider = "cargo:token"
token = "$PASSWORD"
END
    printf '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
    printf '[dependencies]\nword = { version = "1", registry = "local" }\n' >>Cargo.toml
    echo 'fn main() { println!("{}", word::WORD); }' >src/main.rs
}

fetch() {
    rm -rf target
    cargo run -q ${1:+--offline}
}
