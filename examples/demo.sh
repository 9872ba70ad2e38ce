#!/usr/bin/env bash
# A tour of the symwalk command, on the index expressions and guards of convolutional networks.
set -euo pipefail

# show TITLE ARGUMENT...
show() {
  local argument line=symwalk
  for argument in "${@:2}"; do
    if [[ $argument =~ ^[-a-z0-9=.]+$ ]]; then line+=" $argument"; else line+=" '$argument'"; fi
  done
  printf '\n# %s\n$ %s\n' "$1" "$line"
  # Status 3 is a goal that was refuted, which is an answer too.
  symwalk "${@:2}" || (($? == 3))
}

pixels='((h - 1)//32 + 1)*((w - 1)//32 + 1)'
show "The pixels of ResNet-18's last feature map, for an image of 70 by 90" \
  eval "$pixels" --at h=70 --at w=90
show "Their range, and whether a batch of such maps can be indexed in 32 bits" \
  range "b*512*$pixels" -r b=1..64 -r h=33..4096 -r w=33..4096 --bits 32
show "A guard that PyTorch would test at every call" \
  prove "(w - 1)//32 + 1 < $pixels" -r h=33.. -r w=33..
show "An index that is in bounds whatever the sizes are" \
  prove '(c*h + y)*w + x < 3*h*w' -r c=0..2 -r y=0..h-1 -r x=0..w-1
show "The same with a loop that runs one step too far" \
  prove '(c*h + y)*w + x < 3*h*w' -r c=0..2 -r y=0..h-1 -r x=0..w -r w=1..
show "A reshape that undoes a flatten needs no division" \
  simplify 'w*ModularIndexing(y*w + x, w, h) + (y*w + x) % w' -r y=0..h-1 -r x=0..w-1
show "Where each part of a padded index lies" \
  explain 'Where(x < 3, 3 - x, Min(x - 3, 223))' -r x=0..229
show "C for a shifted window: the remainder is corrected only where its base may be negative" \
  c '56*((i // 56 - 3) % h) + i % 56' -r i=0.. -r h=7..224
