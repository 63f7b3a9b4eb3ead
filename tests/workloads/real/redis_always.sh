#!/bin/sh
# redis_always.sh REQUESTS
# Redis makes each write durable before it answers, over a socket in this folder.
set -e
redis-server --port 0 --unixsocket redis.sock --save '' --appendonly yes --appendfsync always \
	>server.log &
server=$!
trap 'kill $server; wait $server' EXIT
for _ in $(seq 100); do
	[ ! -S redis.sock ] || break
	sleep 0.02
done
redis-benchmark -s redis.sock -t set -c 2 -n "$1" --csv | tail -1
