# shellcheck shell=bash
# Sourced by the scripts that need more than Rust and a C++ compiler. What cannot be installed is
# left out, and its tests show as skipped; with CI=true they fail instead.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${BPA_BUILD_DIR:-$root/build}
downloads=$build/downloads
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
jobs=${BPA_JOBS:-$(getconf _NPROCESSORS_ONLN)}

has() { command -v "$1" >/dev/null; }
may_install() { [[ -z ${BPA_NO_INSTALL:-} ]]; }

# Installs those of the Debian packages that are missing and on offer.
install_packages() {
  if ! may_install || ! has apt-get; then return; fi
  local package missing=() offered=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == installed ]] || missing+=("$package")
  done
  if ((${#missing[@]} == 0)); then return; fi
  echo "Installing with apt (BPA_NO_INSTALL=1 skips this): ${missing[*]}" >&2
  if ((EUID != 0)); then apt=(sudo "${apt[@]}"); fi
  if "${apt[@]}" update; then
    for package in "${missing[@]}"; do
      if apt-cache show "$package" &>/dev/null; then offered+=("$package"); fi
    done
    "${apt[@]}" install -y --no-install-recommends --no-remove "${offered[@]}" >/dev/null && return
  fi
  echo "Going on without them." >&2
}

# Installs conda-forge packages into the folder $1, once.
install_conda() {
  local tool
  if [[ -e $1/installed ]]; then return; fi
  for tool in micromamba mamba conda; do
    if may_install && has $tool; then
      rm -rf "$1"
      $tool create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" && touch "$1/installed"
      return
    fi
  done
  return 1
}

# Installs a PyPI package into the folder $1, once.
install_wheel() {
  [[ -d $1 ]] || { may_install && python3 -m pip install -q --no-deps --target "$1" "$2"; }
}

# Unpacks VAMP's headers, and its Panda and UR5 with their problems, into the folder $1, once.
install_vamp() {
  if [[ -e $1/installed ]]; then return; fi
  may_install &&
    python3 -m pip download -q --no-deps --no-binary vamp-planner -d "$1" vamp-planner==0.6.4 &&
    tar -xf "$1"/*.tar.gz -C "$1" --strip-components 1 \
      vamp_planner-0.6.4/{src/impl,resources/panda,resources/ur5} &&
    rm "$1"/*.tar.gz && touch "$1/installed"
}

install_peers() {
  install_packages cmake make ninja-build pkg-config git file dpkg-dev iproute2 python3-pip \
    libeigen3-dev libfcl-dev liboctomap-dev libassimp-dev zlib1g-dev libyaml-cpp-dev \
    libembree-dev liburdfdom-dev libompl-dev libarchive-dev libtinyxml-dev libtinyxml2-dev pdqsort-dev \
    libroscpp-dev libsensor-msgs-dev libstd-msgs-dev libvisualization-msgs-dev libtf2-ros-dev \
    libtrajectory-msgs-dev python3-rosmaster catkin ament-cmake colcon python3-colcon-bash \
    python3-colcon-cmake python3-colcon-library-path python3-colcon-output \
    python3-colcon-recursive-crawl python3-colcon-ros
  PATH=$PATH:$downloads/cmake/cmake/data/bin
  if ! has cmake && ! install_wheel "$downloads/cmake" cmake; then
    echo "CMake 3.16 or newer is needed, and neither apt nor pip could install it." >&2
    exit 1
  fi
  if [[ -z ${BPA_COAL_PREFIX:-} ]] && install_conda "$downloads/coal" libcoal=3.0.2; then
    export BPA_COAL_PREFIX=$downloads/coal
  fi
  if [[ -z ${BPA_NEW_OMPL_PREFIX:-} ]] && install_conda "$downloads/ompl" ompl=1.7.0 libboost-devel; then
    export BPA_NEW_OMPL_PREFIX=$downloads/ompl
  fi
  if [[ -z ${BPA_VAMP_DIR:-} ]] && install_vamp "$downloads/vamp"; then
    export BPA_VAMP_DIR=$downloads/vamp
  fi
  if [[ -z ${BPA_ROBOT_DATA_DIR:-} ]] && install_wheel "$downloads/robots" example-robot-data==6.0.0; then
    export BPA_ROBOT_DATA_DIR=$downloads/robots/cmeel.prefix/share
  fi
}

# With the features of `cargo test`, so that one build of the crate serves both.
configure() {
  cmake -S "$root" -B "$build" -DBUILD_TESTING=ON "-DBPA_REQUIRE_PEERS=${CI:-false}" \
    "-DBPA_CARGO_TARGET_DIR=$CARGO_TARGET_DIR" -DBPA_CARGO_FLAGS=--features=reference \
    "-DBPA_COAL_PREFIX=${BPA_COAL_PREFIX:-}" "-DBPA_VAMP_DIR=${BPA_VAMP_DIR:-}" \
    "-DBPA_NEW_OMPL_PREFIX=${BPA_NEW_OMPL_PREFIX:-}" \
    "-DBPA_DATA_DIR:PATH=${BPA_DATA_DIR:-}" "-DBPA_ROBOT_DATA_DIR=${BPA_ROBOT_DATA_DIR:-}"
}

compile() { cmake --build "$build" --parallel "$jobs" --target "$1"; }
