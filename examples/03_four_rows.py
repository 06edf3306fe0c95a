"""Gradient descent on four rows, with every number shown."""

from tabulate import tabulate

from neuron import SGD, Neuron, draw, plot_fit

xs, ys = [1, 2, 3, 4], [2, 4, 6, 8]
model = Neuron(1, w=0.1, bias=False)
(w,) = model.w
optimizer = SGD(model.parameters(), lr=0.1)

for step in range(3):
    predictions = model.predict(xs)
    print(tabulate(zip(xs, ys, predictions), ["x", "y", "prediction"]))
    optimizer.zero_grad()
    J = model.cost(xs, ys)
    J.backward()
    squares = (ys - predictions) ** 2
    print(f"J = ({' + '.join(f'{s:g}' for s in squares)}) / 8 = {sum(squares):g} / 8 = {J:g}")
    plot_fit(model, xs, ys, path=f"four_rows_{step}.png")
    before = w.data
    optimizer.step()
    print(f"w = {before:g} - 0.1 * ({w.grad:g}) = {w:g}\n")

# `fit` is that loop. On paper, one rounds w to a decimal after each step.
exact = Neuron(1, w=0.1, bias=False).fit(xs, ys, lr=0.1, steps=2)
rounded, rows = Neuron(1, w=0.1, bias=False), []
for step, ((exact_w,), exact_cost) in enumerate(zip(exact.parameters, exact.costs)):
    rows.append((step, exact_w, exact_cost, rounded.w[0].data, rounded.cost(xs, ys).data))
    rounded.fit(xs, ys, lr=0.1, steps=1)
    rounded.w[0].data = round(rounded.w[0].data, 1)
print(tabulate(rows, ["step", "exact w", "J", "rounded w", "J"]))
print(
    "Cut to two decimals, not rounded, those costs read", [row[4] * 100 // 1 / 100 for row in rows]
)

model.fit(xs, ys, lr=0.1)
print(f"Descent settles at w = {w:g}, where 6, 7, 8 predict", model.predict([6, 7, 8]))

# With a bias, each row also sends a share back to b.
draw(Neuron(1, w=0.1).cost(xs, ys), "four_rows.svg")
