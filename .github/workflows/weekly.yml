name: Weekly

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  weekly:
    strategy:
      fail-fast: false
      matrix:
        session: [newest, bun, neighbours, soak]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install "nox[uv]"
      - run: nox -s ${{ matrix.session }}

  pythons:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.15t", "3.16"]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # nox itself runs on the last one.
          python-version: |
            ${{ matrix.python }}
            3.15
          allow-prereleases: true
      - run: python -m pip install "nox[uv]"
      - run: nox --error-on-missing-interpreters -s "cross-${{ matrix.python }}(pinned)"
