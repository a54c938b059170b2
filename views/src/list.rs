//! Lists that keep their rows, and so focus and typed text, while their items change.

use std::{collections::HashMap, hash::Hash};

use sycamore::{
    prelude::*,
    web::{KeyedProps, tags::*},
};

use crate::{
    controls::{action, hint},
    part, text, when,
};

const PAGE_ROWS: usize = 50;

/// One element for each item, made once for each key.
pub fn each<T, K>(
    items: ReadSignal<Vec<T>>,
    key: fn(&T) -> K,
    view: impl Fn(ReadSignal<T>) -> View + 'static,
) -> View
where
    T: Clone + PartialEq + 'static,
    K: Clone + Eq + Hash + 'static,
{
    let by_key: ReadSignal<HashMap<K, T>> =
        items.map(move |items| items.iter().map(|item| (key(item), item.clone())).collect());
    let row = move |first: T| {
        let own = key(&first);
        let latest = move || by_key.with(|items| items.get(&own).cloned());
        let item = create_selector(move || latest().unwrap_or_else(|| first.clone()));
        untrack(|| view(item))
    };
    Keyed(KeyedProps::builder().list(items).key(key).view(row).build())
}

/// A list that renders a page of rows at a time, so that its length costs nothing.
pub fn paged<T, K>(
    items: ReadSignal<Vec<T>>,
    key: fn(&T) -> K,
    if_empty: impl Into<View>,
    view: impl Fn(ReadSignal<T>) -> View + 'static,
) -> View
where
    T: Clone + PartialEq + 'static,
    K: Clone + Eq + Hash + 'static,
{
    let limit = create_signal(PAGE_ROWS);
    let shown = part(items, move |items| items.iter().take(limit.get()).cloned().collect());
    let rest = part(items, move |items| items.len().saturating_sub(limit.get()));
    let more = when(
        move || rest.get() > 0,
        move || {
            let label = text(rest, |rest| format!("Show more ({rest} left)"));
            let more = action(label, move || limit.set(limit.get() + PAGE_ROWS));
            li().class("more").children(more.class("quiet")).into()
        },
    );
    let has_items = part(items, |items| !items.is_empty());
    let empty = div().bool_attr("hidden", has_items).children(hint(if_empty));
    (ul().class("rows").children((each(shown, key, view), more)), empty).into()
}
