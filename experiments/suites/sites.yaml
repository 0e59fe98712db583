# `learned` against the backfilling schedulers, on disjoint windows of the second halves of three sites' logs:
#   FEDSCHED_TRACES=FOLDER fedsched compare experiments/suites/sites.yaml --out out/sites
# The clusters are made up, and the jobs arrive fast enough to load them to about 70%.
name: Real sites' logs
policies: [learned, least-load, best-effort, easy, easy-plus, smallest-area, late/shortest/best-fit]
baseline: easy
seeds: 1
figures: [mean_wait, bounded_slowdown, p99_wait, worst_wait]
claims:
  - {figure: mean_wait, policy: learned, against: easy, at_most: 1}
  - {figure: mean_wait, policy: learned, against: least-load, at_most: 1}
  - {figure: bounded_slowdown, policy: learned, against: easy, at_most: 1}
  - {figure: p99_wait, policy: learned, against: easy}
  - {figure: worst_wait, policy: learned, against: easy}
cases:
  - name: KTH 1
    family: KTH
    workload: &kth "${FEDSCHED_TRACES}/swf/KTH-SP2-1996.swf.gz"
    from: 183d
    until: 214d
    load_scale: 1.55
    federation: &kth_clusters
      clusters:
        - {name: large, nodes: [{cpu: 100}]}
        - {name: medium, nodes: [{cpu: 32}]}
        - {name: small, nodes: [{cpu: 16}]}
  - {name: KTH 2, family: KTH, workload: *kth, from: 214d, until: 245d, load_scale: 1.55, federation: *kth_clusters}
  - {name: KTH 3, family: KTH, workload: *kth, from: 245d, until: 276d, load_scale: 1.55, federation: *kth_clusters}
  - {name: KTH 4, family: KTH, workload: *kth, from: 276d, until: 307d, load_scale: 1.55, federation: *kth_clusters}
  - {name: KTH 5, family: KTH, workload: *kth, from: 307d, until: 338d, load_scale: 1.55, federation: *kth_clusters}
  - name: Blue Horizon 1
    family: Blue Horizon
    workload: &blue "${FEDSCHED_TRACES}/swf/SDSC-BLUE-2000-4.2-cln.swf.gz"
    from: 540d
    until: 561d
    load_scale: 1.35
    federation: &blue_clusters
      clusters:
        - {name: large, nodes: [{count: 144, cpu: 8}]}
        - {name: medium, nodes: [{count: 48, cpu: 8}]}
        - {name: small, nodes: [{count: 32, cpu: 8}]}
  - {name: Blue Horizon 2, family: Blue Horizon, workload: *blue, from: 561d, until: 582d, load_scale: 1.35, federation: *blue_clusters}
  - {name: Blue Horizon 3, family: Blue Horizon, workload: *blue, from: 582d, until: 603d, load_scale: 1.35, federation: *blue_clusters}
  - {name: Blue Horizon 4, family: Blue Horizon, workload: *blue, from: 603d, until: 624d, load_scale: 1.35, federation: *blue_clusters}
  - {name: Blue Horizon 5, family: Blue Horizon, workload: *blue, from: 624d, until: 645d, load_scale: 1.35, federation: *blue_clusters}
  - name: Philly 1
    family: Philly
    workload: &philly "${FEDSCHED_TRACES}/philly/philly.csv.gz"
    from: 48d
    until: 60d
    estimates: none
    federation: &philly_clusters
      clusters:
        - {name: large, nodes: [{count: 32, cpu: 24, gpu: 8}]}
        - {name: medium, nodes: [{count: 16, cpu: 24, gpu: 8}]}
        - {name: small, nodes: [{count: 12, cpu: 24, gpu: 8}]}
  - {name: Philly 2, family: Philly, workload: *philly, from: 60d, until: 72d, estimates: none, federation: *philly_clusters}
  - {name: Philly 3, family: Philly, workload: *philly, from: 72d, until: 84d, estimates: none, federation: *philly_clusters}
  - {name: Philly 4, family: Philly, workload: *philly, from: 84d, until: 96d, estimates: none, federation: *philly_clusters}
  - {name: Philly 5, family: Philly, workload: *philly, from: 96d, until: 108d, estimates: none, federation: *philly_clusters}
