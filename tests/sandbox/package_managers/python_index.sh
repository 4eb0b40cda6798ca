# What pip and uv share.
publish() {
    mkdir -p simple/word wheel/word-1.0.dist-info
    cd wheel
    echo content >word.py
    printf 'Metadata-Version: 2.1\nName: word\nVersion: 1.0\n' >word-1.0.dist-info/METADATA
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >word-1.0.dist-info/WHEEL
    touch word-1.0.dist-info/RECORD
    /usr/bin/python3 -m zipfile -c ../simple/word/word-1.0-py3-none-any.whl *
}
