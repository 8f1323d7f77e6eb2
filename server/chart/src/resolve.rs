//! Merges a target's layers into the values that its templates see.

use std::sync::Arc;

use values::merge::{Nulls, Rule};
use values::{Content, Dialect, FileId, Node, Origin, Problem, Result, Span, Step, ValuePath};

use crate::declared::{Unknown, stack_up};
use crate::groups::{Deploy, Instance, Module, Stack, switch_modules};
use crate::helm::{self, Disabled, Tree};
use crate::overrides::{Stacked, helm_reading};
use crate::workspace::names_chart;
use crate::{Chart, Layer, LayerKind, Options, Sources, Target};

pub struct Resolved {
    pub target: Target,
    pub dialect: &'static Dialect,
    pub tree: Tree,
    pub values: Node,
    /// Highest first.
    pub layers: Vec<Layer>,
    pub modules: Vec<Module>,
    pub disabled: Vec<Disabled>,
    /// The chart, or the dependencies, without which a declared release cannot be rendered here.
    pub absent: Option<Unknown>,
}

impl Resolved {
    /// False for a module's file or a subchart's defaults while that is off.
    pub fn is_active(&self, layer: &Layer) -> bool {
        match layer.kind {
            LayerKind::Module => self
                .modules
                .iter()
                .all(|module| module.is_on || layer.mount[..] != [Step::Key(module.name.clone())]),
            LayerKind::SubchartDefault => self.disabled.iter().all(|off| off.mount != layer.mount),
            _ => true,
        }
    }

    /// Where the top of a layer file lands in the values: once for each time that it is used.
    pub fn mounts_of(&self, file: FileId) -> Vec<&ValuePath> {
        let mut mounts: Vec<_> = self
            .layers
            .iter()
            .filter(|layer| layer.file() == file && !layer.is_embedded())
            .map(|layer| &layer.mount)
            .collect();
        mounts.dedup();
        mounts
    }

    /// The position of the layer in which a key is written at `span`.
    pub fn rank_of(&self, span: Span) -> Option<usize> {
        let in_file = || {
            self.layers
                .iter()
                .enumerate()
                .filter(|(_, it)| it.file() == span.file && it.unknown.is_none())
        };
        let exact =
            in_file().find(|(_, layer)| !layer.is_embedded() || layer.values.has_key_at(span));
        exact.or(in_file().next()).map(|(rank, _)| rank)
    }

    /// The layers that cannot be known offline, each with its position.
    pub fn unknowns(&self) -> impl Iterator<Item = (usize, &Unknown)> {
        self.layers
            .iter()
            .enumerate()
            .filter_map(|(rank, layer)| Some((rank, layer.unknown.as_deref()?)))
    }

    /// What an answer about the whole target must say of those.
    pub fn doubts(&self) -> Vec<Problem> {
        self.unknowns().map(|(_, unknown)| unknown.note()).collect()
    }

    /// Every chart with the path of its values, those that are off too.
    pub fn charts(&self) -> Vec<(ValuePath, &Arc<Chart>)> {
        let on = self.tree.mounts().into_iter().map(|(mount, tree)| (mount, &tree.chart));
        on.chain(self.disabled.iter().map(|off| (off.mount.clone(), &off.chart))).collect()
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Problem> {
        self.tree
            .chart
            .with_subcharts()
            .into_iter()
            .flat_map(|chart| &chart.warnings)
            .chain(self.target.environment.declaration().into_iter().flat_map(|it| &it.warnings))
    }

    pub fn notes(&self) -> impl Iterator<Item = &Problem> {
        self.tree.chart.with_subcharts().into_iter().flat_map(|chart| chart.notes())
    }
}

pub fn resolve(sources: &Sources, target: &Target, options: &Options) -> Result<Resolved> {
    let dialect = options.dialect_for(target);
    let declaration = target.environment.declaration();
    let load =
        if declaration.is_some_and(|it| it.absent.is_some()) { Chart::absent } else { Chart::load };
    let chart = load(sources, &target.chart, options.loading(dialect)).map_err(|problem| {
        match target.instance() {
            Some(instance) if sources.stat(&target.chart).is_none() => problem
                .or_at(instance.entry.chart_name_span)
                .help("`chart_name` is a folder below the chart root"),
            _ => declaration.into_iter().fold(problem, |problem, it| problem.or_at(it.place)),
        }
    })?;
    let mut user =
        stack_up(sources, &chart, declaration.map_or(&[], |it| &it.layers), options.helm)?;
    for path in &target.environment.files {
        user.push(LayerKind::ValuesFile, sources.read(path)?.values(helm_reading(options.helm))?);
    }
    if let Some(set) = &target.environment.set {
        user.push(LayerKind::Set, set.clone());
    }
    options.overrides.stack_on(&mut user, sources, options.helm)?;

    let resolver = Resolver { sources, target, options, chart, user };
    match target.instance() {
        Some(instance) => resolver.instance(instance),
        None => resolver.release(),
    }
}

struct Resolver<'a> {
    sources: &'a Sources,
    target: &'a Target,
    options: &'a Options,
    chart: Arc<Chart>,
    user: Stacked,
}

fn over(mut higher: Node, lower: &Node) -> Node {
    higher.merge_over(lower, Nulls::Delete, Rule::Precedence);
    higher
}

impl Resolver<'_> {
    fn stack(&self) -> Result<Arc<Stack>> {
        let Target { chart, environment, .. } = self.target;
        Stack::load(
            self.sources,
            chart,
            self.options.loading(Dialect::ATDTOOL),
            &environment.groups,
        )
    }

    fn instance(self, instance: &Instance) -> Result<Resolved> {
        let stack = self.stack()?;
        let mut own = instance.values();
        let below = over(own.clone(), &stack.values);

        let mut set = match &self.options.prefixed_set {
            Some(prefixed) => prefixed.for_chart(&instance.entry.chart_name)?,
            None => Node::empty_map(Origin::NONE),
        };
        for holder in [&mut set, &mut own] {
            holder.put("type_id".into(), instance.type_id(), Rule::Precedence);
        }
        let mut above = self.user.values;
        above.merge_over(&set, Nulls::Keep, Rule::Precedence);

        let values = over(above, &below);
        let (active, modules) = switch_modules(&values, &stack.modules);
        let values = over(values, &active);
        // Dependencies are judged on a copy with the subcharts' defaults, which templates never see.
        let (tree, disabled) = helm::configure(
            self.sources,
            &self.chart,
            self.chart.values(self.sources)?,
            &values,
            Dialect::ATDTOOL,
        )?;
        let layers =
            [self.user.layers, vec![Layer::new(LayerKind::Instance, own)], stack.layers.clone()]
                .concat();
        Ok(Resolved {
            target: self.target.clone(),
            dialect: Dialect::ATDTOOL,
            tree,
            values,
            layers,
            modules,
            disabled,
            absent: None,
        })
    }

    fn release(self) -> Result<Resolved> {
        let dialect = self.options.helm;
        let declaration = self.target.environment.declaration();
        let absent = match (declaration, self.missing_dependencies()) {
            (None, Some((problem, _))) => return Err(problem),
            // A deployment tool fetches them itself.
            (Some(_), Some((problem, keys))) => {
                let what = "the defaults of dependencies that are not in charts/".into();
                Some(Unknown {
                    place: problem.span.unwrap_or(Span::NONE),
                    what,
                    help: problem.help.clone(),
                    keys,
                })
            }
            (declaration, None) => declaration.and_then(|it| {
                let remote = it.absent.as_ref()?;
                let what = format!(
                    "the defaults of the chart `{}`, which is not here",
                    remote.chart_name()
                );
                Some(Unknown { help: Some(remote.advice()), ..Unknown::new(it.place, what) })
            }),
        };
        let mut layers = self.user.layers.clone();
        let (defaults, modules) = if let Some(it) = declaration.filter(|it| !it.defaults.is_empty())
        {
            let stack = stack_up(self.sources, &self.chart, &it.defaults, dialect)?;
            layers.extend(stack.layers);
            (stack.values, Vec::new())
        } else if self.target.environment.groups.is_empty() {
            let defaults = self.chart.values(self.sources)?;
            layers.push(Layer::new(LayerKind::ChartDefault, defaults.clone()));
            (defaults, Vec::new())
        } else {
            self.merged_groups(&mut layers)?
        };
        let (tree, disabled) =
            helm::configure(self.sources, &self.chart, defaults, &self.user.values, dialect)?;
        let values = helm::fill(self.user.values, &tree, Nulls::Delete, dialect)?;
        let on =
            tree.mounts().into_iter().skip(1).map(|(mount, subchart)| (mount, &subchart.chart));
        for (mount, subchart) in
            on.chain(disabled.iter().map(|off| (off.mount.clone(), &off.chart)))
        {
            layers.push(Layer {
                mount,
                ..Layer::new(LayerKind::SubchartDefault, subchart.values(self.sources)?)
            });
        }
        layers.retain(|layer| layer.values.origin != Origin::NONE);
        layers.extend(absent.clone().map(Unknown::layer));
        Ok(Resolved {
            target: self.target.clone(),
            dialect,
            tree,
            values,
            layers,
            modules,
            disabled,
            absent,
        })
    }

    /// What `merge-values` would put in place of the chart's `values.yaml`, as Helm reads it back.
    fn merged_groups(&self, layers: &mut Vec<Layer>) -> Result<(Node, Vec<Module>)> {
        let stack = self.stack()?;
        let with_user = over(self.user.values.clone(), &stack.values);
        let (active, modules) = switch_modules(&with_user, &stack.modules);
        let mut values = over(stack.values.clone(), &active);
        if with_user.get("type_id").is_none_or(Node::is_null)
            && let Some(type_id) = self.type_id()?
        {
            values.put("type_id".into(), type_id.clone(), Rule::Precedence);
            layers.push(Layer::new(LayerKind::DeployEntry, type_id.nested_under("type_id".into())));
        }
        layers.extend(stack.layers.iter().cloned());
        values.make_numbers_floats();
        Ok((values, modules))
    }

    fn type_id(&self) -> Result<Option<Node>> {
        let Some(deploy) = Deploy::find(self.sources, &self.target.environment.groups)? else {
            return Ok(None);
        };
        let entry =
            deploy.entries.iter().find(|entry| names_chart(&entry.chart_name, &self.target.chart));
        Ok(entry.map(|entry| {
            Node::new(Content::Float(entry.type_id.number as f64), entry.type_id.origin)
        }))
    }

    /// Helm asks this of the top chart only, and also for dependencies that are off.
    fn missing_dependencies(&self) -> Option<(Problem, Vec<ValuePath>)> {
        let is_present =
            |name: &str| self.chart.subcharts.iter().any(|subchart| subchart.metadata.name == name);
        let mut missing = self
            .chart
            .metadata
            .dependencies()
            .iter()
            .filter(|dependency| !is_present(&dependency.name));
        let keys =
            missing.clone().map(|dependency| ValuePath::of_keys([dependency.key()])).collect();
        let first = missing.next()?;
        let problem = Problem::at(
            first.span,
            format!("the dependency `{}` is missing from charts/", first.name),
        );
        let problem = missing.fold(problem, |problem, other| {
            problem.related(other.span, format!("so is `{}`", other.name))
        });
        let help =
            format!("run `helm dependency build {}`", self.sources.display(&self.chart.path));
        Some((problem.help(help), keys))
    }
}
