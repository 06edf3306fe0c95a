"""Too small a learning rate crawls, and too large a one never arrives."""

from neuron import DivergenceError, Neuron, lesson, plot_rates

xs, ys = [1, 2, 3, 4], [2, 4, 6, 8]

for lr in 0.001, 0.1:
    history = Neuron(w=0.1, bias=False).fit(xs, ys, lr=lr)
    print(f"lr = {lr} takes {len(history.costs) - 1} steps")

# Past a limit, each step overshoots by more than the one before. A bias lowers the limit.
for bias in False, True:
    try:
        Neuron(w=0.1, bias=bias).fit(xs, ys, lr=0.3)
    except DivergenceError as error:
        print(f"With bias={bias}, descent is stable below {error.stable_rate:.5f}")

plot_rates(Neuron(w=0.1, bias=False), xs, ys, path="rates.png")
lesson(Neuron(w=0.1, bias=False), xs, ys, "rates.html", lr=0.1)
