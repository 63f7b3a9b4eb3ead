#!/bin/sh
# pgbench.sh prepare | SECONDS
# Eight clients update the one row of pgbench's branches, over a socket in this folder.
set -e
PATH=$(echo /usr/lib/postgresql/*/bin | tr ' ' :):$PATH
export PGHOST="$PWD" PGDATA="$PWD/data" PGDATABASE=postgres
[ "$1" != prepare ] || initdb --no-sync >/dev/null
postgres -c listen_addresses= -k "$PWD" 2>server.log &
server=$!
trap 'kill -INT $server; wait $server' EXIT
for _ in $(seq 100); do
	! pg_isready -q || break
	sleep 0.05
done
if [ "$1" = prepare ]; then
	pgbench -q -i -s 1 2>prepare.log
else
	pgbench -c 8 -T "$1" -r
fi
