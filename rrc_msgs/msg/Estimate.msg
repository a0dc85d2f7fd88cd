# Each feature's weight, with a 90% interval from low to high.

string[] names
float64[] mean
float64[] sd
float64[] low
float64[] high
