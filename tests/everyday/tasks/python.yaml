- name: unittest
  needs: [python3]
  setup: |
    put test_it.py 'import multiprocessing, unittest\nclass T(unittest.TestCase):\n    def test(self):\n        with multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1, -2]))'
  script: run python3 -m unittest -q
- name: pip-install-in-a-project-environment
  needs: [/usr/bin/pip3]
  setup: new_wheel; cp $WHEEL .; python3 -m venv --without-pip --system-site-packages .venv
  script: |
    run .venv/bin/python -m pip install -q --no-index --no-compile ./*.whl
    run .venv/bin/greet
  ignore: ['.*\.pyc']
- name: pip-settings
  needs: [/usr/bin/pip3]
  setup: new_wheel; mkdir wheels; cp $WHEEL wheels; put ~/.config/pip/pip.conf '[global]\nno-index = true\nfind-links = wheels'
  script: run /usr/bin/pip3 install -q --no-compile --target vendor greeter; PYTHONPATH=vendor python3 -B vendor/bin/greet
- name: pip-user-install
  needs: [/usr/bin/pip3]
  setup: new_wheel; PIP_BREAK_SYSTEM_PACKAGES=1 /usr/bin/pip3 install -q --no-index --user $WHEEL
  script: PATH=~/.local/bin:$PATH; run greet
- name: activated-environment-in-home
  needs: [python3]
  setup: |
    new_wheel; python3 -m venv --without-pip ~/.virtualenvs/work
    python3 -m zipfile -e $WHEEL ~/.virtualenvs/work/lib/python3*/site-packages
  script: . ~/.virtualenvs/work/bin/activate; run python -c 'import greeter; greeter.main()'
- name: tool-linked-from-its-own-environment
  # As pipx installs one.
  needs: [python3]
  setup: |
    new_wheel; place=~/.local/share/pipx/venvs/greeter; python3 -m venv --without-pip $place
    python3 -m zipfile -e $WHEEL $place/lib/python3*/site-packages
    put_program $place/bin/greet "#!$place/bin/python\nimport greeter\ngreeter.main()"
    mkdir -p ~/.local/bin; ln -s $place/bin/greet ~/.local/bin
  script: PATH=~/.local/bin:$PATH; run greet
- name: conda-prefix-in-home
  # A prefix's layout, with a program that finds its library and data in it.
  needs: [cc]
  setup: |
    prefix=~/miniforge3/envs/work; mkdir -p $prefix/{bin,lib}; put $prefix/conda-meta/history ''; put $prefix/share/word hello
    echo "#include <stdlib.h>
      int greet(void) { return system(\"cat $prefix/share/word\"); }" | cc -shared -fPIC -xc - -o $prefix/lib/libgreet.so
    echo 'int greet(void); int main(void) { return greet() != 0; }' |
      cc -xc - -o $prefix/bin/greet -L$prefix/lib -lgreet -Wl,-rpath,'$ORIGIN/../lib'
  script: export CONDA_PREFIX=~/miniforge3/envs/work; PATH=$CONDA_PREFIX/bin:$PATH; run greet
- name: uv-pip-install
  needs: [uv, python3]
  setup: new_wheel; cp $WHEEL .
  script: |
    run uv venv -q --offline --python /usr/bin/python3
    run uv pip install -q --offline ./*.whl; .venv/bin/greet
  ignore: &uv-state ['.*/__pycache__(/.*)?', '.*/(uv_cache\.json|RECORD)']
- name: uv-sync-from-a-warm-cache
  needs: [uv, python3]
  setup: &uv-project |
    new_wheel; serve ~/packages
    put pyproject.toml "[project]\nname = 'project'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['greeter']
      [[tool.uv.index]]\nurl = '$SERVER'\ndefault = true"
    uv sync -q --python /usr/bin/python3
  script: rm -r .venv; run uv sync -q --offline --python /usr/bin/python3; .venv/bin/greet
  ignore: *uv-state
- name: uv-run
  needs: [uv, python3]
  setup: *uv-project
  script: run uv run -q --offline greet
  ignore: *uv-state
- name: uv-tool-run
  needs: [uv, python3]
  setup: &uv-tool new_wheel; uv tool install -q --offline --python /usr/bin/python3 $WHEEL
  script: run uv tool run -q --offline --from greeter greet
- name: uv-tool-on-the-path
  needs: [uv, python3]
  setup: *uv-tool
  script: PATH=~/.local/bin:$PATH; run greet
- name: environment-in-home-named-by-its-path
  needs: [python3]
  setup: |
    new_wheel; python3 -m venv --without-pip ~/.cache/pypoetry/virtualenvs/project
    python3 -m zipfile -e $WHEEL ~/.cache/pypoetry/virtualenvs/project/lib/python3*/site-packages
  script: run_as_advised ~/.cache/pypoetry/virtualenvs/project/bin/python -c 'import greeter; greeter.main()'
- name: uv-script-with-dependencies
  needs: [uv, python3]
  setup: |
    new_wheel; serve ~/packages; put ~/.config/uv/uv.toml "[[index]]\nurl = '$SERVER'\ndefault = true"
    put tool.py '# /// script\n# dependencies = ["greeter"]\n# ///\nimport greeter\ngreeter.main()'
    uv run -q --python /usr/bin/python3 tool.py
  script: run uv run -q --offline --python /usr/bin/python3 tool.py
