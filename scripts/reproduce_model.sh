#!/usr/bin/env bash
# Makes a shipped model again as FOLDER/NAME/model.onnx, with the sets and models that it needs.
# Finished steps are skipped, and a stopped training goes on, so the four models can share a folder.
set -euo pipefail

usage="usage: $0 net-defects|net-distance|fish|species [FOLDER]"
name=${1:?$usage}
work=${2:-runs/models}
real=${REAL_DATA:-$(dirname "$0")/../../shared/data}  # holds aquarium/ and deepfish/

render() {
    local out=$work/$1
    [ -e "$out/summary.json" ] || aquatwin dataset "${@:2}" --out "$out"
}

train() {
    local out=$work/$1
    if [ -e "$out/training.toml" ]; then
        aquatwin train --resume "$out"
    else
        aquatwin train "${@:2}" --out "$out"
    fi
}

aquarium() {
    train aquarium "$real/aquarium" --arch fishway --size 320 --crop 288 --epochs 100 --water 0
}

net_frames() {
    render net-frames net-inspection --images 4000 --seed 0
}

# The real sets hold neither class: they teach what is not a defect.
net_defects() {
    aquarium
    net_frames
    train net-defects "$work/net-frames" "$real/aquarium" "$real/deepfish" \
        --class hole --class plastic --start "$work/aquarium" \
        --size 416 --crop 224 --batch 12 --epochs 14 --water 0.2
}

net_distance() {
    net_frames
    train net-distance "$work/net-frames" --arch distance \
        --size 256 --batch 16 --epochs 4 --learning-rate 0.001 --water 0
}

first_fish() {
    aquarium
    render fish-frames fish-habitat --one-class --images 2400 --seed 0
    train first-fish "$work/fish-frames" "$real/aquarium" "$real/deepfish" \
        --class fish=fish,Fish,shark --start "$work/aquarium" \
        --size 320 --crop 288 --epochs 10 --water 0.5
}

fish() {
    first_fish
    render more-fish-frames fish-habitat --one-class --images 1800 --seed 1
    train fish "$work/more-fish-frames" "$real/aquarium" "$real/deepfish" \
        --class fish=fish,Fish,shark --start "$work/first-fish" \
        --size 320 --crop 288 --epochs 7 --learning-rate 0.0015 --water 0.5 --seed 1
}

species() {
    first_fish
    render species-frames fish-habitat --images 1500 --seed 0
    render culvert-frames fishway --images 1000 --seed 100
    train species "$work/species-frames" "$work/culvert-frames" --start "$work/first-fish" \
        --size 416 --crop 256 --epochs 10 --water 0
}

case $name in
    net-defects | net-distance | fish | species) "${name/-/_}" ;;
    *) echo "$usage" >&2 && exit 2 ;;
esac
