# Snakemake applies this to every run. It outranks --profile, so resources don't belong here.
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
# facevoice locks each results folder itself, in a way that a killed run can't leave behind.
nolock: true
