# shellcheck shell=bash

PATH=$PATH:/usr/local/cuda/bin
kernel_libraries=(catch2 libeigen3-dev libhwy-dev)

has_nvcc() { command -v "${CUDACXX:-nvcc}" >/dev/null; }
has_gpu() { nvidia-smi --list-gpus >/dev/null 2>&1; }

# Keeps NVIDIA's C++ headers for cuDNN's graph API in .deps/. Their wheel is the same for every Python.
install_cudnn_frontend() {
  local version=1.18.0 folder=.deps/cudnn-frontend
  [[ ! -d $folder/nvidia_cudnn_frontend-$version.dist-info ]] || return 0
  python3 -m pip --version >/dev/null 2>&1 || install_missing python3-pip || return
  echo "Installing nvidia-cudnn-frontend $version into $folder"
  rm -rf $folder
  python3 -m pip install --quiet --disable-pip-version-check --no-deps --no-compile --only-binary=:all: \
    --python-version 3.11 --target $folder "nvidia-cudnn-frontend==$version" || return
  rm -rf $folder/cudnn
}

# Copies the kernels' libraries into .deps/, for a machine that cannot install them.
copy_kernel_libraries() {
  rm -rf .deps/usr
  mkdir -p .deps
  # Catch2 3 has its files in a second package.
  local newer_catch
  mapfile -t newer_catch < <(installed_packages | grep -xF libcatch2-dev)
  dpkg-query --listfiles "${kernel_libraries[@]}" "${newer_catch[@]}" | grep -E '/include/|/cmake/|\.a$' |
    while read -r file; do [[ ! -f $file ]] || echo "$file"; done | xargs cp --parents --target-directory .deps
}
