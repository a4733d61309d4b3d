#!/bin/sh
# Runs app.py, after installing requirements.txt into .venv if that has changed.
set -eu
cd "$(dirname "$0")"
if ! cmp -s requirements.txt .venv/requirements.txt; then
  python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check -r requirements.txt
  cp requirements.txt .venv/
fi
exec .venv/bin/python app.py
