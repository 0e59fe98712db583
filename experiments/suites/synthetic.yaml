# The main policies on generated cases of every family, so it needs no download:
#   fedsched compare experiments/suites/synthetic.yaml --out out/synthetic
name: Policies on synthetic cases
policies: [learned, learned-makespan, learned-jct, least-load, ray, late/longest/best-fit, late/shortest/best-fit]
seeds: 3
cases:
  - {name: synthetic small 11, family: synthetic small, generate: {family: small, seed: 11}}
  - {name: synthetic small 12, family: synthetic small, generate: {family: small, seed: 12}}
  - {name: synthetic small 13, family: synthetic small, generate: {family: small, seed: 13}}
  - {name: synthetic batch 11, family: synthetic batch, generate: {family: batch, seed: 11}}
  - {name: synthetic batch 12, family: synthetic batch, generate: {family: batch, seed: 12}}
  - {name: synthetic batch 13, family: synthetic batch, generate: {family: batch, seed: 13}}
  - {name: synthetic stream 11, family: synthetic stream, generate: {family: stream, seed: 11}}
  - {name: synthetic stream 12, family: synthetic stream, generate: {family: stream, seed: 12}}
  - {name: synthetic stream 13, family: synthetic stream, generate: {family: stream, seed: 13}}
  - {name: synthetic dag 11, family: synthetic dag, generate: {family: dag, seed: 11}}
  - {name: synthetic dag 12, family: synthetic dag, generate: {family: dag, seed: 12}}
  - {name: synthetic dag 13, family: synthetic dag, generate: {family: dag, seed: 13}}
  - {name: synthetic gpu 11, family: synthetic gpu, generate: {family: gpu, seed: 11}}
  - {name: synthetic gpu 12, family: synthetic gpu, generate: {family: gpu, seed: 12}}
  - {name: synthetic gpu 13, family: synthetic gpu, generate: {family: gpu, seed: 13}}
