# shellcheck shell=bash
# Set-up that the scripts share. Source it; it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
build_dir=${CASCADE_BUILD_DIR:-build}

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. The build needs the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

libraries=(libopencv-{core,imgproc,imgcodecs,flann,calib3d,objdetect,videoio,dnn}-dev libtbb-dev libspdlog-dev libhwy-dev
  libxxhash-dev libpugixml-dev libyaml-cpp-dev liblinear-dev nlohmann-json3-dev libprotozero-dev libcsv-dev libtiff-dev
  zlib1g-dev catch2)

install_build_packages() {
  install_packages g++ make cmake pkg-config "${libraries[@]}"
}

# Prints the sources from which this machine's apt takes Debian itself, for mmdebstrap.
debian_sources() {
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' | sort -u
}

# Builds the named targets.
build() {
  cmake -S . -B "$build_dir"
  cmake --build "$build_dir" --parallel "$(nproc)" --target "$@"
}
