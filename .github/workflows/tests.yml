name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      # `run` installs system packages without asking only as root.
      - run: sudo env "PATH=$PATH" HANDRAIL_BROWSER=google-chrome .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: macos-latest, run: ./run, tesseract: brew install tesseract tesseract-lang }
          - { system: windows-latest, run: .\run.cmd, tesseract: choco install tesseract --no-progress }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: ${{ matrix.tesseract }}
      - if: runner.os == 'Windows'
        run: Add-Content $env:GITHUB_PATH "C:\Program Files\Tesseract-OCR"
      # These tests drive the window through an X server.
      - run: ${{ matrix.run }} test --ignore tests/e2e/app/test_on_a_screen.py
