#!/bin/sh
# redis_always.sh REQUESTS [WHEN]
# Redis makes each write durable before it answers, over a socket in this folder. With "no" for
# WHEN, it leaves that to the system.
set -e
rm -rf appendonlydir
redis-server --port 0 --unixsocket redis.sock --save '' --appendonly yes --appendfsync "${2:-always}" \
	>server.log &
server=$!
trap 'kill $server; wait $server' EXIT
for _ in $(seq 100); do
	[ ! -S redis.sock ] || break
	sleep 0.02
done
redis-benchmark -s redis.sock -t set -c 2 -n "$1" --csv | tail -1
