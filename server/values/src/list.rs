//! Go's slices.

use std::cell::{OnceCell, Ref, RefCell, RefMut};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use crate::access::Site;
use crate::{Cause, Node, Step, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListType {
    Any,
    Strings,
    Ints,
    /// Any other slice type, by its Go name.
    Other(&'static str),
}

impl ListType {
    pub fn name(self) -> &'static str {
        match self {
            ListType::Any => "[]interface {}",
            ListType::Strings => "[]string",
            ListType::Ints => "[]int",
            ListType::Other(name) => name,
        }
    }
}

/// Clones share their elements, as Go's slices do.
#[derive(Clone)]
pub struct List(Rc<Shared>);

struct Shared {
    go_type: ListType,
    /// A nil slice is empty too, but JSON writes it as `null`.
    is_nil: bool,
    site: Site,
    frozen: Option<(Arc<Vec<Node>>, Option<Cause>)>,
    items: OnceCell<RefCell<Vec<Value>>>,
}

/// A loop can nest lists millions deep, which a plain recursive drop would not survive.
impl Drop for Shared {
    fn drop(&mut self) {
        if let Some(items) = self.items.take() {
            crate::deeper(|| drop(items));
        }
    }
}

impl List {
    pub fn new(go_type: ListType, items: Vec<Value>) -> List {
        let items = OnceCell::from(RefCell::new(items));
        List(Rc::new(Shared { go_type, is_nil: false, site: Site::here(), frozen: None, items }))
    }

    pub fn nil(go_type: ListType) -> List {
        List(Rc::new(Shared {
            go_type,
            is_nil: true,
            site: Site::here(),
            frozen: None,
            items: OnceCell::new(),
        }))
    }

    pub fn strings<T: AsRef<[u8]>>(items: impl IntoIterator<Item = T>) -> List {
        List::new(ListType::Strings, items.into_iter().map(|item| item.as_ref().into()).collect())
    }

    pub(crate) fn thaw(items: Arc<Vec<Node>>, cause: Option<Cause>, site: Site) -> List {
        let frozen = Some((items, cause));
        List(Rc::new(Shared {
            go_type: ListType::Any,
            is_nil: false,
            site,
            frozen,
            items: OnceCell::new(),
        }))
    }

    pub fn go_type(&self) -> ListType {
        self.0.go_type
    }

    pub fn is_nil(&self) -> bool {
        self.0.is_nil
    }

    pub fn len(&self) -> usize {
        match &self.0.frozen {
            Some((nodes, _)) => nodes.len(),
            None => self.items().len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        self.items().get(index).cloned()
    }

    pub fn items(&self) -> Ref<'_, [Value]> {
        Ref::map(self.cell().borrow(), Vec::as_slice)
    }

    /// For the few functions that reorder a slice in place.
    pub fn items_mut(&self) -> RefMut<'_, [Value]> {
        self.0.site.reorder();
        RefMut::map(self.cell().borrow_mut(), Vec::as_mut_slice)
    }

    /// An independent deep copy at no cost, which exists while no element has been read.
    pub fn copy_if_untouched(&self) -> Option<List> {
        let (nodes, cause) = self.0.frozen.as_ref().filter(|_| self.is_untouched())?;
        Some(List::thaw(nodes.clone(), cause.clone(), self.0.site.of_a_copy()))
    }

    pub(crate) fn is_untouched(&self) -> bool {
        self.0.items.get().is_none()
    }

    pub(crate) fn address(&self) -> *const () {
        Rc::as_ptr(&self.0).cast()
    }

    fn cell(&self) -> &RefCell<Vec<Value>> {
        self.0.items.get_or_init(|| {
            let Some((nodes, cause)) = &self.0.frozen else { return RefCell::default() };
            let thaw = |(index, node)| {
                let cause = cause.as_ref().map(|list| list.child(Step::Index(index), Some(node)));
                Value::thaw_at(node, cause, || self.0.site.below(index))
            };
            RefCell::new(nodes.iter().enumerate().map(thaw).collect())
        })
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> List {
        List::new(ListType::Any, items.into_iter().collect())
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.items().iter()).finish()
    }
}
