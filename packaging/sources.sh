# shellcheck shell=bash disable=SC2154
# Fetches what sources.txt lists into $downloads, and unpacks it in $sources.

# apt, with a list of its own that has Debian 13's sources from the mirror that this machine uses.
source_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$downloads/apt/sources.list" -o Dir::Etc::SourceParts="$downloads/apt/parts" \
        -o Dir::State::Lists="$downloads/apt/lists" -o Dir::Cache="$downloads/apt" -o APT::Sandbox::User="$(id -un)" "$@" >&2
}

index_sources() {
    local mirror
    as_root apt-get update -qq >&2
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ -n $mirror ]] || fail "The sources come from a Debian mirror, and this machine's apt has none."
    mkdir -p "$downloads"/apt/{lists/partial,parts}
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$downloads/apt/sources.list"
    source_apt update
}

# fetch_source NAME PACKAGE CHECKSUM, into $sources/NAME
fetch_source() {
    local folder=$downloads/$3 parts=()
    [[ ! -d $sources/$1 ]] || return 0
    if [[ ! -d $folder ]]; then
        [[ -n ${is_indexed:-} ]] || index_sources
        is_indexed=yes
        mkdir -p "$folder.part"
        (cd "$folder.part" && source_apt source --only-source --tar-only --download-only "$2")
        mv "$folder.part" "$folder"
    fi
    local tarball=("$folder"/*.orig.tar.[gx]z)
    if ! sha256sum --check --status <<<"$3  ${tarball[0]}"; then
        rm -rf "$folder"
        fail "${tarball[0]##*/} does not have the checksum in packaging/sources.txt."
    fi
    # The rest of LLVM's tarball is over a gigabyte.
    [[ $1 != llvm ]] || parts=(--wildcards --no-wildcards-match-slash --exclude '*/llvm/test' '*/cmake' '*/llvm')
    mkdir -p "$sources/$1.part"
    tar -xf "${tarball[0]}" -C "$sources/$1.part" --strip-components 1 --no-same-owner ${parts[@]+"${parts[@]}"}
    mv "$sources/$1.part" "$sources/$1"
}

fetch_sources() {
    local name package checksum
    while read -r name package checksum <&4; do
        [[ $name == '#' ]] || fetch_source "$name" "$package" "$checksum"
    done 4<"$root/packaging/sources.txt"
}

# copy_licences FOLDER
copy_licences() {
    local file
    mkdir -p "$1"
    cp "$root/packaging/LICENCES.md" "$1/README.md"
    cp "$(zig env | sed -n 's/.*\.lib_dir = "\(.*\)",/\1/p')/libcxx/LICENSE.TXT" "$1/libc++-LICENSE.TXT"
    for file in "$sources"/*/{LICENSE,LICENSE.*,LICENSE_*,COPYING,COPYING.*} "$sources"/llvm/llvm/LICENSE.TXT \
        "$sources"/llvm/llvm/lib/Support/COPYRIGHT.regex; do
        local name=${file#"$sources"/}
        [[ ! -f $file ]] || cp "$file" "$1/${name%%/*}-${file##*/}"
    done
}
