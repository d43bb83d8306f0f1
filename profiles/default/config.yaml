# Jobs are small and imports are slow, so jobs share one process.
force-use-threads: true
scheduler: greedy
max-jobs-per-timespan: 10000/1s

# The workflow locks its output folder itself, with a lock that ends with its process. So the same command
# resumes after any crash, and never disturbs a run that is alive.
nolock: true
rerun-incomplete: true
