//! The resource types that pkgdrill knows, read from their parameters and checked as Puppet checks them.

mod account;
mod concat;
mod exec;
mod file;
mod generators;
mod mode;
mod package;
mod parameters;
mod reboot;
mod repo;
mod service;
mod version;
mod vocabulary;

pub use account::{Group, User};
pub use concat::{Concat, Fragment};
pub use exec::{CommandLine, Exec};
pub use file::{File, FileEnsure, Source};
pub use generators::{Purge, Tidy};
pub use mode::Mode;
pub use package::{Package, PackageEnsure, PackageProvider};
pub use reboot::Reboot;
pub use repo::{Repo, RepoKind, RepoSetting};
pub use service::{Enable, Service};
pub use version::{Version, VersionRange};

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Resource;
use super::names::reference;
use crate::catalog::{Wanted, WantedState};
use crate::error::{InputError, Location};
use parameters::Parameters;

type Checked<T> = Result<T, InputError>;

/// A declared or generated resource, as the agent applies it.
#[derive(Debug, Clone)]
pub struct Item {
    pub reference: String,
    pub spec: Spec,
    /// Overrides the run's own setting, either way.
    pub noop: Option<bool>,
    pub tags: Vec<String>,
    /// With its title.
    pub aliases: Vec<String>,
    /// The parameters whose values no report may show.
    pub sensitive: Vec<String>,
    pub location: Option<Location>,
    pub generated_by: Option<String>,
    /// What pkgdrill takes for granted when it applies this.
    pub assumed: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Spec {
    /// A stage, a class or an instance of a defined type.
    Container,
    Package(Package),
    Service(Service),
    File(File),
    Exec(Exec),
    User(User),
    Group(Group),
    /// With its message.
    Notify(String),
    Repo(Repo),
    Reboot(Reboot),
    Anchor,
    Concat(Concat),
    Fragment(Fragment),
    Tidy(Tidy),
    Purge(Purge),
    /// Only other resources read it: a schedule or a file bucket.
    Setting,
    /// It changes once for each new `fingerprint` of its parameters.
    Unknown {
        fingerprint: u64,
        refreshable: bool,
        /// Its type's own reading, where only a provider or a value is unknown.
        placed_as: Option<Box<Spec>>,
    },
}

impl Item {
    /// The value of its namevar.
    pub fn name(&self) -> Option<&str> {
        match &self.spec {
            Spec::File(File { path: name, .. }) | Spec::Tidy(Tidy { path: name, .. }) => Some(name),
            Spec::Exec(Exec { command: CommandLine::Text(command), .. }) => Some(command),
            _ => self.aliases.last().map(String::as_str),
        }
    }

    /// With `check_names`, a parameter that the type lacks is an error.
    pub(super) fn read(resource: &Resource, check_names: bool) -> Checked<Self> {
        let mut parameters = Parameters::of(resource);
        if check_names && !resource.is_container {
            vocabulary::check(&parameters)?;
        }
        let spec = if resource.is_container { Spec::Container } else { Spec::read(resource, &mut parameters)? };
        if !resource.is_container && parameters.has("schedule") {
            parameters.assume("its schedule is taken to match");
        }
        Ok(Self {
            reference: resource.reference.clone(),
            spec,
            noop: if resource.is_container || parameters.is_deferred("noop") {
                None
            } else {
                parameters.flag("noop")?
            },
            tags: resource.tags.clone(),
            aliases: parameters.list("alias").into_iter().chain([resource.title.clone()]).collect(),
            sensitive: parameters.sensitive_names(),
            location: resource.location.clone(),
            generated_by: None,
            assumed: parameters.into_assumed(),
        })
    }

    /// A resource that this one generates. It has its parent's tags and `noop`.
    pub fn child(&self, spec: Spec) -> Self {
        let (kind, name) = spec.identity().unwrap_or_default();
        Self {
            reference: reference(kind, name),
            noop: self.noop,
            tags: self.tags.iter().cloned().chain([kind.into()]).collect(),
            aliases: Vec::new(),
            sensitive: self.sensitive.clone(),
            location: self.location.clone(),
            generated_by: Some(self.generated_by.as_ref().unwrap_or(&self.reference).clone()),
            assumed: Vec::new(),
            spec,
        }
    }

    pub(super) fn wanted(&self) -> Option<Wanted> {
        let state: WantedState = match &self.spec {
            Spec::Package(package) => package.wanted(),
            Spec::Service(service) => service.wanted(),
            Spec::File(file) => file.wanted(),
            _ => return None,
        };
        let (reference, location) = (self.reference.clone(), self.location.clone());
        Some(Wanted { reference, location, noop: self.noop == Some(true), state })
    }
}

impl Spec {
    fn read(resource: &Resource, parameters: &mut Parameters) -> Checked<Self> {
        let kind = resource.kind.as_str();
        // Where a value is only compared and written, the call can stand in for its result.
        let steers = |name: &&String| !matches!(name.as_str(), "content" | "message" | "password" | "environment");
        let deferred = resource.parameters.keys().filter(steers).find(|name| parameters.is_deferred(name));
        let provider = parameters.text("provider").filter(|provider| vocabulary::is_foreign_provider(kind, provider));
        let why = match (deferred, provider) {
            (Some(name), _) => format!("a deferred function gives `{name}`"),
            (None, Some(provider)) => format!("unknown {kind} provider `{provider}`"),
            (None, None) => match Self::read_known(kind, parameters)? {
                Some(spec) => return Ok(spec),
                None => format!("unknown type `{kind}`"),
            },
        };
        parameters.assume(format!("{why}; taken to change once and then hold"));
        let mut hasher = DefaultHasher::new();
        format!("{:?}", resource.parameters).hash(&mut hasher);
        Ok(Self::Unknown {
            fingerprint: hasher.finish(),
            refreshable: matches!(kind, "package" | "service" | "exec" | "mount"),
            placed_as: Self::read_known(kind, &mut Parameters::of(resource)).ok().flatten().map(Box::new),
        })
    }

    fn read_known(kind: &str, parameters: &mut Parameters) -> Checked<Option<Self>> {
        Ok(Some(match kind {
            "package" => Self::Package(Package::read(parameters)?),
            "service" => Self::Service(Service::read(parameters)?),
            "file" => Self::File(File::read(parameters)?),
            "exec" => Self::Exec(Exec::read(parameters)?),
            "user" => Self::User(User::read(parameters)?),
            "group" => Self::Group(Group::read(parameters)?),
            "notify" => {
                Self::Notify(parameters.list("message").into_iter().next().unwrap_or_else(|| parameters.name("name")))
            }
            "yumrepo" => Self::Repo(Repo::read(RepoKind::Yum, parameters)?),
            "zypprepo" => Self::Repo(Repo::read(RepoKind::Zypper, parameters)?),
            "reboot" => Self::Reboot(Reboot::read(parameters)?),
            "anchor" => Self::Anchor,
            "concat_file" => Self::Concat(Concat::read(parameters)?),
            "concat_fragment" => Self::Fragment(Fragment::read(parameters)?),
            "tidy" => Self::Tidy(Tidy::read(parameters)?),
            "resources" => Self::Purge(Purge::read(parameters)?),
            "schedule" | "filebucket" => Self::Setting,
            _ => return Ok(None),
        }))
    }

    /// What decides its name and its automatic edges.
    pub fn in_graph(&self) -> &Self {
        if let Self::Unknown { placed_as: Some(spec), .. } = self { spec } else { self }
    }

    pub fn is_refreshable(&self) -> bool {
        match self {
            Self::Package(_) | Self::Service(_) | Self::Exec(_) | Self::Reboot(_) | Self::Anchor => true,
            Self::Unknown { refreshable, .. } => *refreshable,
            _ => false,
        }
    }

    /// The type and the name by which Puppet finds it beside its title, where no two may share that name.
    pub fn identity(&self) -> Option<(&'static str, &str)> {
        match self.in_graph() {
            Self::Package(package) => Some(("package", &package.name)),
            Self::File(file) => Some(("file", &file.path)),
            Self::User(user) => Some(("user", &user.name)),
            Self::Group(group) => Some(("group", &group.name)),
            Self::Repo(repo) => Some((repo.kind.type_name(), &repo.name)),
            _ => None,
        }
    }
}
