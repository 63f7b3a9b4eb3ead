#!/bin/sh
# Children in turn, side by side and asleep; then the shell itself becomes the last one.
# Run: sh stages.sh PATH_OF_STAGE
set -e
"$1" unpack 0.3
"$1" translate 0.5 &
"$1" translate 0.25 &
wait
"$1" cool_down 0.35
exec "$1" pack 0.2
