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
        session: [newest, neighbours, soak]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      - run: python -m pip install "nox[uv]"
      - run: nox -s ${{ matrix.session }}
