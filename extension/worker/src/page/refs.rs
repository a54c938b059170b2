//! Refs: names that are unique in the browser for nodes that a page numbers by itself.
//!
//! A document's ids are mapped a block at a time, so the table stays small enough to save.

use std::{cell::RefCell, collections::BTreeMap};

use reins_shared::{
    TabId,
    command::Ref,
    failure::{Code, Failure, Outcome},
};
use serde::{Deserialize, Serialize};

use super::protocol::Id;
use crate::{chrome::Storage, gate::Permit, waiting};

const KEY: &str = "refs";
const BLOCK: u32 = 100;
/// The refs of older documents in a tab go stale.
const MAX_DOCUMENTS_PER_TAB: usize = 100;

#[derive(Serialize, Deserialize)]
struct Numbering {
    tab: TabId,
    document: String,
    /// From a block of ids to a block of refs.
    blocks: BTreeMap<u32, u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Table {
    /// The most recently used last.
    documents: Vec<Numbering>,
    next_block: u64,
    #[serde(skip)]
    is_unsaved: bool,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

pub struct Node {
    pub tab: TabId,
    pub document: String,
    pub id: Id,
}

pub async fn load() {
    TABLE.set(Storage::Session.get(KEY).await.unwrap_or_default());
}

impl Table {
    fn save_soon(&mut self) {
        if !std::mem::replace(&mut self.is_unsaved, true) {
            waiting::spawn(async {
                TABLE.with_borrow_mut(|table| {
                    table.is_unsaved = false;
                    Storage::Session.put(KEY, table);
                });
            });
        }
    }

    fn take_numbering(&mut self, tab: TabId, document: &str) -> Numbering {
        if let Some(at) = self.documents.iter().rposition(|known| known.document == document) {
            return self.documents.remove(at);
        }
        let mut in_tab = self.documents.iter().filter(|known| known.tab == tab).count();
        self.documents.retain(|known| {
            let is_dropped = known.tab == tab && in_tab >= MAX_DOCUMENTS_PER_TAB;
            in_tab -= usize::from(is_dropped);
            !is_dropped
        });
        Numbering { tab, document: document.into(), blocks: BTreeMap::new() }
    }
}

pub fn name(permit: &Permit, id: Id) -> Ref {
    TABLE.with_borrow_mut(|table| {
        let mut numbering = table.take_numbering(permit.tab().id, &permit.document().id);
        let block = *numbering.blocks.entry(id / BLOCK).or_insert_with(|| {
            table.save_soon();
            table.next_block += 1;
            table.next_block - 1
        });
        table.documents.push(numbering);
        Ref(block * u64::from(BLOCK) + u64::from(id % BLOCK))
    })
}

pub fn resolve(name: Ref) -> Outcome<Node> {
    let (wanted, offset) = (name.0 / u64::from(BLOCK), (name.0 % u64::from(BLOCK)) as u32);
    let find = |Numbering { tab, document, blocks }: &Numbering| {
        let (ids, _) = blocks.iter().find(|(_, block)| **block == wanted)?;
        Some(Node { tab: *tab, document: document.clone(), id: ids * BLOCK + offset })
    };
    TABLE
        .with_borrow(|table| table.documents.iter().rev().find_map(find))
        .ok_or_else(|| stale(name))
}

pub fn stale(name: Ref) -> Failure {
    Code::StaleRef.because(format!("{name} is not on any open page — take a new snapshot"))
}

pub fn forget_tab(tab: TabId) {
    TABLE.with_borrow_mut(|table| table.documents.retain(|numbering| numbering.tab != tab));
}
