from neuron.fit.objective import Shape


def shape_of(model):
    columns = [c.neurons for c in model.neurons_by_layer()]
    if not columns:
        return None
    slots = [p for c in columns for n in c for p in (*n.w, n.b) if p is not None]
    kinds = [{(n.activation, n.b is not None) for n in column} for column in columns]
    if list(map(id, slots)) != list(map(id, model.parameters())) or max(map(len, kinds)) > 1:
        return None
    activations, biases = zip(*(kind.pop() for kind in kinds))
    sizes = tuple(map(len, columns))
    return Shape(sizes, biases[0], activations) if all(biases) or sizes == (1,) else None
