#!/bin/sh
# Posts the event on stdin to the URL $1. If that fails, curl's complaint becomes the nack's reason.
exec curl --silent --show-error --fail --max-time 10 --noproxy 127.0.0.1 --data-binary @- \
    --header 'Content-Type: application/json' --header "Attempt: $LEAT_DELIVERY_COUNT" \
    "$1/$LEAT_KEY"
