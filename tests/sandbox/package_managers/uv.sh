. ./python_index.sh
settings=~/.config/uv/uv.toml trusts=SSL_CERT_FILE=$CA

configure() {
    mkdir -p ~/.config/uv ~/.cache/uv
    printf 'link-mode = "copy"\n[[index]]\nurl = "https://builder:%s@%s/simple"\ndefault = true\n' \
        "$PASSWORD" "$REGISTRY" >"$settings"
}

fetch() {
    rm -rf lib
    uv pip install -q --python /usr/bin/python3 --target lib ${1:+--offline} word
    cat lib/word.py
}
