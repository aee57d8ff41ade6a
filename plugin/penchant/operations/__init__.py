"""What Penchant does. The CLI, the daemon and the benchmarks all call these."""
