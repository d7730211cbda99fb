name: Release

on:
  push:
    tags: ["*-v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    outputs:
      name: ${{ steps.check.outputs.name }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install nox
      - run: nox -s build
      - id: check
        name: Check the tag, the version and the changelog
        run: python tools/release.py "$GITHUB_REF_NAME" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v7
        with:
          name: built
          path: |
            dist
            release

  test:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/download-artifact@v8
        with:
          name: built
      - run: python -m pip install nox
      - run: nox -s unit real slow
        env:
          USE_BUILT_DIST: "1"

  github:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: built
      - run: gh release create "$GITHUB_REF_NAME" release/files/* --verify-tag --notes-file release/notes.md
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  pypi:
    needs: [build, github]
    # The features' names are held by other projects. PYPI_FEATURES lists those that may go up.
    if: >-
      needs.build.outputs.name == 'pi-extkit' ||
      contains(fromJSON(vars.PYPI_FEATURES || '[]'), needs.build.outputs.name)
    runs-on: ubuntu-latest
    environment: pypi-${{ needs.build.outputs.name }}
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: built
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: release/files
