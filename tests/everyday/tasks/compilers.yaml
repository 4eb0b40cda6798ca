- name: cargo-test
  needs: [cargo]
  setup: |
    put Cargo.toml '[package]\nname = "project"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false'
    put src/lib.rs '#[test]\nfn adds() { assert_eq!(1 + 1, 2); }'
  script: run cargo test -q --offline | grep -o 'ok. 1 passed'
  ignore: &target ['target/.*']
- name: cargo-git-dependency-from-a-warm-cache
  needs: [cargo, git]
  setup: |
    put ~/word/Cargo.toml '[package]\nname = "word"\nversion = "0.1.0"'; put ~/word/src/lib.rs 'pub const WORD: &str = "hello";'
    new_repository ~/word
    put Cargo.toml "[package]\nname = 'project'\nversion = '0.1.0'\nedition = '2021'\n[dependencies]\nword = { git = 'file://$HOME/word' }"
    put src/main.rs 'fn main() { println!("{}", word::WORD); }'
    cargo fetch -q
  script: run cargo run -q --offline
  ignore: *target
- name: cargo-settings-and-build-script
  needs: [cargo]
  setup: |
    put ~/.cargo/config.toml '[alias]\ngo = "run -q --offline"\n[env]\nWORD = "from home"'
    put ~/.cargo/credentials.toml '[registry]\ntoken = "dummy"'
    put Cargo.toml '[package]\nname = "project"\nversion = "0.1.0"'
    put build.rs 'fn main() { println!("cargo:rustc-env=BUILT=yes"); }'
    put src/main.rs 'fn main() { println!("{} {}", env!("WORD"), env!("BUILT")); }'
  script: run cargo go
  ignore: *target
- name: go-build-on-a-fresh-home
  needs: [go]
  setup: &go-project |
    put go.mod 'module project\n\ngo 1.19'; put main.go 'package main\n\nfunc main() { println("hello") }'
  script: |
    run go build -trimpath -buildvcs=false 2>"$SCRATCH/said"; ./project 2>&1
    (($(grep -c '\.config/go' "$SCRATCH/said" || true) <= 1))
- name: go-settings-and-format
  needs: [go]
  setup: |
    put go.mod 'module project\n\ngo 1.19'; put main.go 'package main\nfunc   main( ) {}'
    go env -w GOFLAGS=-trimpath
  script: run sh -ec 'go env GOFLAGS; go fmt'
- name: go-module-from-a-warm-cache
  needs: [go, python3]
  setup: |
    module=example.invalid/word; versions=~/proxy/$module/@v
    put $versions/v1.0.0.mod "module $module"; put $versions/v1.0.0.info '{"Version":"v1.0.0"}'
    python3 -c "import zipfile; zipfile.ZipFile('$versions/v1.0.0.zip', 'w').writestr('$module@v1.0.0/word.go', 'package word\nconst Word = 7\n')"
    put go.mod "module project\n\ngo 1.19\n\nrequire $module v1.0.0"
    put main.go "package main\n\nimport \"$module\"\n\nfunc main() { println(word.Word) }"
    GOPROXY=file://$HOME/proxy GOSUMDB=off GOFLAGS=-modcacherw go mod tidy
  script: run sh -c 'GOPROXY=off go run . 2>&1'
- name: cmake-build-test-install
  needs: [cmake, ninja, cc]
  setup: |
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)\nproject(hello C)\nadd_executable(hello main.c)
      enable_testing()\nadd_test(runs hello)\ninstall(TARGETS hello)'
    put main.c '#include <stdio.h>\nint main(void) { puts("hello"); }'
  script: |
    run sh -ec 'cmake -G Ninja -B build; cmake --build build; ctest --test-dir build; cmake --install build --prefix out' >&2
    out/bin/hello
  ignore: ['build/.*']
- name: make-in-parallel
  needs: [make, cc]
  setup: |
    put Makefile 'all: a.o\n\t$(MAKE) -s hello\nhello: a.o b.o\n\t$(CC) $^ -o $@'
    put a.c 'int b(void); int main(void) { return b(); }'; put b.c '#include <stdio.h>\nint b(void) { return puts("hello") < 0; }'
  script: run make -s -j2; ./hello
- name: ccache
  needs: [ccache, cc]
  setup: put a.c 'int a;'; put ~/.config/ccache/ccache.conf 'max_size = 7G'; ccache cc -c a.c; rm a.o
  script: run --grant ~/.config/ccache --grant ~/.cache/ccache -- sh -ec 'ccache cc -c a.c; ccache -k max_size; ccache --print-stats | grep ^direct_cache_hit'
- name: javac-and-jar
  needs: [javac]
  setup: put Main.java 'class Main { public static void main(String[] words) { System.out.println("hello"); } }'
  script: run sh -ec 'javac -d classes Main.java; jar -cfe main.jar Main -C classes .; java -jar main.jar'
  ignore: ['main\.jar']
- name: maven-validate
  needs: [mvn]
  setup: |
    mkdir ~/.m2
    put pom.xml '<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>b</artifactId><version>1</version></project>'
  script: run mvn -B --offline -Duser.home=$HOME validate | grep 'BUILD SUCCESS'
- name: gradle-build
  needs: [gradle]
  setup: &gradle |
    put ~/.gradle/gradle.properties 'org.gradle.daemon.idletimeout=60000'
    put settings.gradle ''; put build.gradle "plugins { id 'java' }"
    put src/main/java/Main.java 'class Main { public static void main(String[] words) { System.out.println("hello"); } }'
  script: run gradle -g ~/.gradle -q --offline --no-daemon jar; java -cp build/libs/project.jar Main
  ignore: &gradle-state ['(\.gradle|build/(tmp|reports|libs))(/.*)?']
- name: gradle-beside-a-daemon-of-the-host
  needs: [gradle]
  setup: *gradle
  script: |
    trap 'gradle -g ~/.gradle -q --stop; timeout 20 tail -s 0.1 -f /dev/null --pid $daemon' EXIT
    gradle -g ~/.gradle -q --offline help >/dev/null
    daemon=$(gradle -g ~/.gradle --status | awk '/IDLE/ { print $1 }')
    run gradle -g ~/.gradle -q --offline jar
    gradle -g ~/.gradle --status | grep -c "^ *$daemon IDLE"
  ignore: *gradle-state
- name: cargo-new
  needs: [cargo, git]
  script: run sh -ec 'cargo new -q inner; cd inner; cargo metadata -q --offline --format-version 1 --no-deps | wc -l'
- name: cargo-member-of-a-workspace
  needs: [cargo, git]
  setup: |
    put Cargo.toml '[workspace]\nmembers = ["inner"]\nresolver = "2"'; put inner/src/lib.rs ''
    put inner/Cargo.toml '[package]\nname = "inner"\nversion = "0.1.0"'; cargo generate-lockfile -q --offline; new_repository
  script: cd inner; run_as_advised cargo check -q --offline
  ignore: *target
- name: cargo-dependency-beside-the-project
  needs: [cargo]
  setup: |
    put ~/word/Cargo.toml '[package]\nname = "word"\nversion = "0.1.0"'; put ~/word/src/lib.rs ''; put src/lib.rs ''
    put Cargo.toml '[package]\nname = "project"\nversion = "0.1.0"\n[dependencies]\nword = { path = "../word" }'
  script: run_as_advised cargo check -q --offline
  ignore: *target
- name: library-installed-in-local
  needs: [cc]
  setup: |
    put ~/.local/include/seven.h 'int seven(void);'; mkdir ~/.local/lib
    echo 'int seven(void) { return 7; }' | cc -shared -xc - -o ~/.local/lib/libseven.so
    put main.c '#include <seven.h>\nint main(void) { return seven() != 7; }'
  script: run_as_advised cc main.c -I ~/.local/include -L ~/.local/lib -lseven -Wl,-rpath,$HOME/.local/lib; run ./a.out
- name: debugger
  needs: [gdb, cc]
  setup: put main.c 'int main(void) { int answer = 42; return answer - 42; }'; cc -g main.c
  script: run gdb -q -batch -ex 'break main' -ex run -ex next -ex 'print 6 * 7' ./a.out | tail -n 1
