# shellcheck shell=bash

# Keeps the peers in .peers/, and puts them on the PATH.
install_peers() {
  PATH=$PWD/.peers/bin:$PWD/.peers/r/bin:$PATH
  if ! cmp -s bench/requirements.txt .peers/requirements.txt; then
    install_missing python3-dev python3-venv
    echo "Installing the peers into .peers/; PyTorch alone takes several GB"
    [[ -d .peers/bin ]] || python3 -m venv .peers
    .peers/bin/pip install --quiet --disable-pip-version-check --requirement bench/requirements.txt
    cp bench/requirements.txt .peers/
  fi
  if Rscript -e 'library(softImpute)' >/dev/null 2>&1; then return; fi
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/.peers/r" --channel conda-forge r-softimpute
  else
    echo "The soft_impute benchmark needs R with softImpute. Install it, or micromamba, which can." >&2
  fi
}
