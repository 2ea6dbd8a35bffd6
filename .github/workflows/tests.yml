# This workflow has never been run, and hf_cws has been tried on Linux alone. .ci/run is the check that is run.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        install:
          - { python: "3.14", packages: '-e ".[test]"' }
          - { python: "3.15", packages: '-e ".[test]"' }
          - { python: "3.15", packages: ./lite pytest pytest-xdist hypothesis jieba==0.42.1 pandas pyarrow }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      OMP_NUM_THREADS: "1"
      HF_CWS_CACHE: ${{ github.workspace }}/build/cache
      HF_CWS_TEST_CACHE: ${{ github.workspace }}/build/cache
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.install.python }}
      - run: python -m pip install ${{ matrix.install.packages }}
      - run: hf-cws compile native
      - run: python -m pytest -n auto --dist loadfile
