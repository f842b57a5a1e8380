//! Checks a value against what its `read` promises: a range of lengths, or `as tree`, `as distinct` and the like.

use ahash::AHashSet;

use crate::language::interpreter::ReadBounds;
use crate::language::program::{Program, Promise, Read, Type};
use crate::language::value::Value;
use crate::support::diagnostic::Span;

/// Each broken promise, with its place in the rules and words that can follow the value's name.
pub fn violations(
    program: &Program,
    read: &Read,
    bounds: &ReadBounds,
    value: &Value,
    ty: &Type,
) -> Vec<(Span, String)> {
    let mut found = Vec::new();
    for (index, ((first, last), &(low, high))) in read.length_limits.iter().zip(&bounds.length_limits).enumerate() {
        let depth = bounds.lengths.len() + index;
        if let Some(length) = length_outside(value, depth, low, high) {
            let what = if depth == 0 { "a length" } else { "an item with a length" };
            found.push((first.span.to(last.span), format!("has {what} of {length}, beyond the limits {low}..{high}")));
        }
    }
    if let Some((promise, span)) = read.promise {
        let range = bounds.limits.as_ref().and_then(|(low, high)| low.as_int().zip(high.as_int())).unwrap_or((1, 0));
        let kept = match promise.is_graph() {
            true => check_graph(promise, value.items(), range),
            false => check_sequence(program, promise, value, ty, depth(read, ty), range),
        };
        found.extend(kept.err().map(|reason| (span, format!("breaks its promise `as {}`: {reason}", promise.name()))));
    }
    found
}

/// How many levels of list hold the items that a promise is about. A text is one item, except in a permutation.
pub fn depth(read: &Read, ty: &Type) -> usize {
    let all = read.promise.is_some_and(|(promise, _)| promise == Promise::Permutation);
    let given = read.lengths.len() + read.length_limits.len();
    let inner = std::iter::successors(ty.item(), |item| item.item());
    let is_row = |&(level, item): &(usize, &Type)| match item {
        Type::List { item, .. } => all || level + 1 < given && **item != Type::Char,
        _ => false,
    };
    1 + inner.enumerate().take_while(is_row).count()
}

fn length_outside(value: &Value, depth: usize, low: i64, high: i64) -> Option<usize> {
    match depth {
        0 => Some(value.len()).filter(|&length| !(low..=high).contains(&(length as i64))),
        _ => value.members().find_map(|item| length_outside(&item, depth - 1, low, high)),
    }
}

fn check_sequence(
    program: &Program,
    promise: Promise,
    value: &Value,
    mut ty: &Type,
    depth: usize,
    (low, high): (i64, i64),
) -> Result<(), String> {
    let mut items = vec![value];
    for _ in 0..depth {
        items = items.into_iter().flat_map(Value::items).collect();
        ty = ty.item().unwrap_or(ty);
    }
    let show = |item: &Value| program.show(item, ty);
    let size = count(low, high);
    if promise == Promise::Permutation && items.len() as i128 != size {
        return Err(format!("it has {} items, and its range has {size}", items.len()));
    }
    if matches!(promise, Promise::Distinct | Promise::Permutation) {
        if AHashSet::from_iter(items.iter().copied()).len() == items.len() {
            return Ok(());
        }
        // The message names the least item that comes twice.
        items.sort_unstable();
    }
    match items.windows(2).find(|pair| pair[0] > pair[1] || pair[0] == pair[1] && promise != Promise::Sorted) {
        Some(pair) if pair[0] == pair[1] => Err(format!("{} comes twice", show(pair[0]))),
        Some(pair) => Err(format!("{} comes before {}", show(pair[0]), show(pair[1]))),
        None => Ok(()),
    }
}

fn count(low: i64, high: i64) -> i128 {
    (i128::from(high) - i128::from(low) + 1).max(0)
}

fn check_graph(promise: Promise, items: &[Value], (low, high): (i64, i64)) -> Result<(), String> {
    let mut edges = Vec::with_capacity(items.len());
    for item in items {
        let &[Value::Int(from), Value::Int(to), ..] = item.items() else {
            return Err("an edge has fewer than two ends".into());
        };
        if let Some(vertex) = [from, to].into_iter().find(|vertex| !(low..=high).contains(vertex)) {
            return Err(format!("the vertex {vertex} is outside {low}..{high}"));
        }
        if from == to {
            return Err(format!("the edge {from} {to} is a loop"));
        }
        edges.push((from, to));
    }
    let vertices = count(low, high);
    if promise != Promise::Tree {
        let mut seen = AHashSet::with_capacity(edges.len());
        let key = |from: i64, to: i64| if promise == Promise::Dag || from < to { (from, to) } else { (to, from) };
        if let Some((from, to)) = edges.iter().find(|&&(from, to)| !seen.insert(key(from, to))) {
            return Err(format!("the edge {from} {to} comes twice"));
        }
    }
    match promise {
        Promise::Graph => Ok(()),
        Promise::Dag => check_acyclic(&edges),
        _ if vertices > edges.len() as i128 + 1 => {
            Err(format!("{} edges cannot connect {vertices} vertices", edges.len()))
        }
        _ => check_connected(&edges, low, vertices as usize, promise == Promise::Tree),
    }
}

/// By union-find.
fn check_connected(edges: &[(i64, i64)], low: i64, vertices: usize, is_tree: bool) -> Result<(), String> {
    fn root(parents: &mut [usize], mut vertex: usize) -> usize {
        while parents[vertex] != vertex {
            parents[vertex] = parents[parents[vertex]];
            vertex = parents[vertex];
        }
        vertex
    }
    let mut parents: Vec<usize> = (0..vertices).collect();
    for &(from, to) in edges {
        let [a, b] = [from, to].map(|end| root(&mut parents, (end - low) as usize));
        if a == b && is_tree {
            return Err(format!("the edge {from} {to} closes a cycle"));
        }
        parents[a.max(b)] = a.min(b);
    }
    match (0..vertices).find(|&vertex| root(&mut parents, vertex) != 0) {
        Some(apart) => Err(format!("no path joins {low} and {}", low + apart as i64)),
        None => Ok(()),
    }
}

/// By Kahn's algorithm, on the vertices that have an edge out: the range may be far larger than the input.
fn check_acyclic(edges: &[(i64, i64)]) -> Result<(), String> {
    let mut edges = edges.to_vec();
    edges.sort_unstable();
    // A vertex is numbered by the index of its first edge.
    let number = |vertex: i64| {
        let index = edges.partition_point(|edge| edge.0 < vertex);
        edges.get(index).is_some_and(|edge| edge.0 == vertex).then_some(index)
    };
    let targets: Vec<Option<usize>> = edges.iter().map(|edge| number(edge.1)).collect();
    let mut incoming = vec![0_usize; edges.len()];
    targets.iter().flatten().for_each(|&target| incoming[target] += 1);
    let is_first = |index: usize| index == 0 || edges[index - 1].0 != edges[index].0;
    let mut ready: Vec<usize> = (0..edges.len()).filter(|&index| is_first(index) && incoming[index] == 0).collect();
    while let Some(first) = ready.pop() {
        let out = (first..edges.len()).take_while(|&index| edges[index].0 == edges[first].0);
        for target in out.filter_map(|index| targets[index]) {
            incoming[target] -= 1;
            ready.extend((incoming[target] == 0).then_some(target));
        }
    }
    match incoming.iter().position(|&count| count > 0) {
        Some(index) => Err(format!("the vertex {} is on or after a cycle", edges[index].0)),
        None => Ok(()),
    }
}
