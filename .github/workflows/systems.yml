# Runs Planish on real Windows and macOS. Linux, and Windows programs under Wine, are the job of .ci/run.
name: Windows and macOS

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        working-directory: 我的 planish
    steps:
      - uses: actions/checkout@v5
        with:
          path: 我的 planish
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: The gate
        run: python run.py planish check

      # Each later step runs after a failure too, so that one run shows all that is wrong.
      - name: The tests
        if: ${{ !cancelled() }}
        run: python run.py pytest -n auto -ra
      - name: The README and the tutorial in PowerShell and cmd, checks and receipts
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: python run.py pytest -ra -m slow tests/test_manual.py tests/tasks/test_check.py tests/tasks/test_vouching.py
      - name: The real client, the guests and a release
        if: ${{ !cancelled() }}
        run: python run.py planish run client release rehearse tracker
      - name: The controls
        if: ${{ !cancelled() }}
        run: python run.py planish controls
