# shellcheck shell=bash
source cmake/packages.sh

# Keeps the Python packages of .ci/requirements.txt in .tools/.
install_python_tools() {
  cmp -s .ci/requirements.txt .tools/requirements.txt && return
  install_missing python3-venv
  python3 -m venv .tools
  .tools/bin/pip install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
  cp .ci/requirements.txt .tools/
}
