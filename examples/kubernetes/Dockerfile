# Both agents, without the trainer. From the project's root:
#   docker build -f examples/kubernetes/Dockerfile -t fedsched .
FROM debian:12 AS build
WORKDIR /source
COPY . .
RUN ./dev demo --out /tmp/demo
# The packages that hold the libraries which it links.
RUN objdump -p build/bin/fedsched | sed -n 's|^ *NEEDED *|*-linux-gnu/|p' | xargs dpkg-query --search | cut -d: -f1 | sort -u >/packages

FROM debian:12-slim
COPY --from=build /packages /packages
RUN apt-get update && xargs apt-get install -y --no-install-recommends ca-certificates </packages && rm -rf /var/lib/apt/lists
COPY --from=build /source/build/bin/fedsched /source/build/bin/fedsched-run /usr/local/bin/
USER 10000:10000
ENTRYPOINT ["fedsched"]
