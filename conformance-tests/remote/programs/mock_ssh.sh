#!/bin/sh
# Takes the place of ssh, and connects to nothing. It records its arguments, and does what the test says.
printf '%s\0' "$@" >"$MOCK_SSH_FOLDER/$$.arguments"
for command; do :; done
eval "$MOCK_SSH_ACTION"
