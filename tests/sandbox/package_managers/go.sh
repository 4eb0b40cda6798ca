settings=~/.config/go/env trusts=SSL_CERT_FILE=$CA

# A module proxy, and a checksum database of one record, which Go remembers in ~/go/pkg/sumdb.
publish() {
    openssl genpkey -algorithm ed25519 -out ../sumdb.key
    /usr/bin/python3 - <<'END'
import base64, hashlib, os, subprocess, zipfile
sha = lambda data: hashlib.sha256(data).digest()
b64 = lambda data: base64.b64encode(data).decode()
def put(path, data):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    open(path, "wb").write(data if isinstance(data, bytes) else data.encode())
def h1(name, text):
    return "h1:" + b64(sha(f"{sha(text.encode()).hex()}  {name}\n".encode()))

module, source = "example.test/word", 'package word\nconst Word = "content"\n'
put(f"{module}/@v/list", "v1.0.0\n")
put(f"{module}/@v/v1.0.0.info", '{"Version":"v1.0.0"}')
put(f"{module}/@v/v1.0.0.mod", f"module {module}\n")
with zipfile.ZipFile(f"{module}/@v/v1.0.0.zip", "w") as archive:
    archive.writestr(f"{module}@v1.0.0/word.go", source)

record = f"{module} v1.0.0 {h1(module + '@v1.0.0/word.go', source)}\n"
record += f"{module} v1.0.0/go.mod " + h1("go.mod", f"module {module}\n") + "\n"
leaf = sha(b"\0" + record.encode())
tree = f"go.sum database tree\n1\n{b64(leaf)}\n"
put("../tree", tree)
key = b"\1" + subprocess.check_output("openssl pkey -in ../sumdb.key -pubout -outform DER".split())[-32:]
key_hash = sha(b"sum.test\n" + key)[:4]
signature = subprocess.check_output("openssl pkeyutl -sign -rawin -inkey ../sumdb.key -in ../tree".split())
put("sumdb/sum.test/supported", "")
put(f"sumdb/sum.test/lookup/{module}@v1.0.0", f"0\n{record}\n{tree}\n\u2014 sum.test {b64(key_hash + signature)}\n")
put("sumdb/sum.test/tile/8/0/000.p/1", leaf)
put(os.path.expanduser("~/project/sumdb"), f"sum.test+{key_hash.hex()}+{b64(key)}")
END
}

configure() {
    mkdir -p ~/.config/go
    echo "GOPROXY=https://builder:$PASSWORD@$REGISTRY" >"$settings"
    printf 'package main\nimport "fmt"\nimport "example.test/word"\nfunc main() { fmt.Println(word.Word) }\n' >main.go
}

fetch() {
    export GOSUMDB="$(cat sumdb)" GOFLAGS=-buildvcs=false
    if [ -z "$1" ]; then
        printf 'module demo\ngo 1.19\n' >go.mod
        rm -f go.sum
        go get example.test/word@v1.0.0
    fi
    test -s ~/go/pkg/sumdb/sum.test/latest
    go run .
}
