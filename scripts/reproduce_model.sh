#!/usr/bin/env bash
# Makes a shipped model again as FOLDER/NAME/model.onnx, with the sets and models that it needs.
# Finished steps are skipped, and a stopped training goes on, so the models can share a folder.
set -euo pipefail

usage="usage: [REAL_DATA=DIR] $0 net-segmenter|net-defects|net-distance|fish|species|species-pwsl [FOLDER]"
name=${1:?$usage}
work=${2:-runs/models}
real=${REAL_DATA:-$(dirname "$0")/../../shared/data}

render() {
    local out=$work/$1
    finished "$out" && return
    [ ! -e "$out" ] || fail "$out was left unfinished; delete it"
    aquatwin dataset "${@:2}" --out "$out"
}

train() {
    local out=$work/$1
    finished "$out" && return
    if [ -e "$out/training.toml" ]; then
        aquatwin train --resume "$out"
    else
        aquatwin train "${@:2}" --out "$out"
    fi
}

finished() {
    grep -qs '"passed": true' "$1/summary.json"
}

fail() {
    echo "$1" >&2
    exit 2
}

need_real_data() {
    [ -d "$real/aquarium" ] && [ -d "$real/deepfish" ] ||
        fail "set REAL_DATA to a folder with aquarium/ and deepfish/; see docs/detectors.md"
}

aquarium() {
    need_real_data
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

# SEGMENTER_IMAGES shortens it. At full size it wants a GPU.
net_segmenter() {
    need_real_data
    local frames=(net-rough --masks --images "${SEGMENTER_IMAGES:-50000}")
    frames+=(--backgrounds "$real/aquarium/train" --backgrounds "$real/deepfish/images/train")
    render harsh-1 "${frames[@]}" --seed 101
    train segmenter-1 "$work/harsh-1" --arch segmenter --batch 64 --epochs 3 --learning-rate 0.002
    render harsh-2 "${frames[@]}" --seed 102
    train net-segmenter "$work/harsh-2" --arch segmenter --start "$work/segmenter-1" \
        --batch 96 --epochs 10 --learning-rate 0.002
}

net_distance() {
    net_frames
    train net-distance "$work/net-frames" --arch distance \
        --size 256 --batch 16 --epochs 4 --learning-rate 0.001 --water 0
}

train_fish() {
    train "$@" "$real/aquarium" "$real/deepfish" --class fish=fish,Fish,shark --size 320 --water 0.5
}

first_fish() {
    aquarium
    render fish-frames-1 fish-habitat --one-class --images 2400 --seed 0
    train_fish fish-1 "$work/fish-frames-1" --start "$work/aquarium" --crop 288 --epochs 10
}

fish() {
    first_fish
    render fish-frames-2 fish-habitat --one-class --images 1800 --seed 1
    train_fish fish-2 "$work/fish-frames-2" --start "$work/fish-1" \
        --crop 288 --epochs 7 --learning-rate 0.0015 --seed 1
    render fish-frames-3 fish-habitat --one-class --images 1500 --seed 3
    train_fish fish-3 "$work"/fish-frames-{2,3} --start "$work/fish-2" --imagenet \
        --crop 256 --epochs 5 --learning-rate 0.0015 --mosaic 0.5 --seed 2
    render sites-1 fishway-busy --one-class --images 15400 --seed 1000
    render fish-frames-4 fish-habitat --one-class --images 3500 --seed 1000
    train_fish fish-4 "$work"/{sites-1,fish-frames-4} --start "$work/fish-3" \
        --crop 288 --batch 48 --epochs 9 --learning-rate 0.002 --mosaic 0.35 --water 0.3
    render sites-2 fishway-busy --one-class --images 1700 --seed 7
    render fish-frames-5 fish-habitat --one-class --images 300 --seed 7
    train_fish fish "$work"/{sites-2,fish-frames-5} --start "$work/fish-4" \
        --crop 256 --batch 16 --epochs 2 --learning-rate 0.0004 --mosaic 0.3 --water 0.2 --seed 3
}

species() {
    first_fish
    render habitat-1 fish-habitat --images 1500 --seed 0
    render culvert-1 fishway --images 1000 --seed 100
    train species-1 "$work"/{habitat,culvert}-1 --start "$work/fish-1" \
        --size 416 --crop 256 --epochs 10 --water 0

    # Fry, schools and silt are where a count goes wrong.
    local busy=(--set=world.traffic.{fish_per_min=40,small_share=0.35,school_share=0.35})
    render habitat-2 fish-habitat --images 1200 --seed 2
    render culvert-2 fishway "${busy[@]}" --images 1500 --seed 101
    render silt fishway-turbid "${busy[@]}" --images 1000 --seed 102
    train species-2 "$work"/{habitat,culvert}-{1,2} "$work/silt" --start "$work/species-1" \
        --size 416 --crop 256 --epochs 6 --learning-rate 0.002 --water 0 --mosaic 0.4 --seed 1
    render habitat-3 fish-habitat --images 3500 --seed 1000
    render culvert-3 fishway "${busy[@]}" --images 7700 --seed 1000
    train species "$work"/{habitat,culvert}-3 --start "$work/species-2" \
        --size 416 --crop 288 --batch 48 --epochs 17 --learning-rate 0.002 --water 0 --mosaic 0.25
}

# Small windows teach the most for their time, and a few larger ones then teach the large fish.
species_pwsl() {
    render habitat fish-habitat --images 3600 --seed 0
    local recipe=("$work/habitat" --arch pwsl --size 320 --water 0)
    train pwsl-1 "${recipe[@]}" --crop 160 --batch 16 --epochs 19 --mosaic 0.3
    train species-pwsl "${recipe[@]}" --start "$work/pwsl-1" \
        --crop 224 --batch 16 --epochs 5 --learning-rate 0.001 --mosaic 0.2 --seed 1
}

case $name in
    net-segmenter | net-defects | net-distance | fish | species | species-pwsl) "${name/-/_}" ;;
    *) fail "$usage" ;;
esac
