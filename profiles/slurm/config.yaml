# Add your site's values on the command line:
#   --default-resources slurm_account=ACCOUNT slurm_partition=PARTITION
executor: slurm
jobs: 50
cores: 2 # per cluster job; a group would otherwise ask for a CPU for each of its jobs
retries: 3
latency-wait: 60
slurm-status-command: squeue # sacct needs accounting, and misses a job cancelled from outside
slurm-init-seconds-before-status-checks: 5
group-components:
  - slides=20
  - chains=12
