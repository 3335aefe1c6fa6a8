//! `yumrepo` and `zypprepo`: one section of a `.repo` file.

use super::{Checked, Parameters};

/// In the order in which Puppet writes them.
const YUM_PROPERTIES: &str = "descr mirrorlist baseurl enabled gpgcheck payload_gpgcheck repo_gpgcheck gpgkey \
    mirrorlist_expire include exclude gpgcakey includepkgs enablegroups module_hotfixes failovermethod keepalive \
    retries http_caching timeout metadata_expire protect priority minrate throttle bandwidth cost proxy \
    proxy_username proxy_password s3_enabled sslcacert sslverify sslclientcert sslclientkey metalink \
    skip_if_unavailable assumeyes deltarpm_percentage deltarpm_metadata_percentage username password countme";
const ZYPPER_PROPERTIES: &str = "descr mirrorlist baseurl path enabled gpgcheck repo_gpgcheck pkg_gpgcheck gpgkey \
    priority autorefresh keeppackages type";
const FLAGS: &str = "enabled gpgcheck payload_gpgcheck repo_gpgcheck pkg_gpgcheck enablegroups module_hotfixes \
    keepalive protect s3_enabled sslverify skip_if_unavailable assumeyes countme autorefresh keeppackages";

#[derive(Debug, Clone)]
pub struct Repo {
    pub kind: RepoKind,
    pub name: String,
    /// `None` where nothing about the repo is managed.
    pub present: Option<bool>,
    /// The file that a new section goes into.
    pub path: String,
    pub settings: Vec<RepoSetting>,
}

#[derive(Debug, Clone)]
pub struct RepoSetting {
    pub property: &'static str,
    /// `absent` removes the line.
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RepoKind {
    Yum,
    Zypper,
}

impl RepoKind {
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Yum => "yumrepo",
            Self::Zypper => "zypprepo",
        }
    }

    pub fn folder(self) -> &'static str {
        match self {
            Self::Yum => "/etc/yum.repos.d",
            Self::Zypper => "/etc/zypp/repos.d",
        }
    }
}

impl Repo {
    pub fn absent(kind: RepoKind, name: String) -> Self {
        Self { kind, path: format!("{}/{name}.repo", kind.folder()), name, present: Some(false), settings: Vec::new() }
    }

    pub(super) fn read(kind: RepoKind, parameters: &mut Parameters) -> Checked<Self> {
        let properties = if kind == RepoKind::Yum { YUM_PROPERTIES } else { ZYPPER_PROPERTIES };
        let mut settings = Vec::new();
        for property in properties.split_ascii_whitespace() {
            let value = if FLAGS.split_ascii_whitespace().any(|flag| flag == property) {
                parameters.parsed(property, "0, 1, true, false, yes, no or absent", flag_as_written)?
            } else {
                parameters.text(property)
            };
            settings.extend(value.map(|value| RepoSetting { property, value }));
        }
        let mut repo = Self::absent(kind, parameters.name("name"));
        if let Some(target) = parameters.text("target").filter(|target| target != "absent") {
            let file_name = target.rsplit('/').next().unwrap_or_default();
            repo.path = format!("{}/{}.repo", kind.folder(), file_name.trim_end_matches(".repo"));
        }
        Ok(Self { present: parameters.presence()?.or((!settings.is_empty()).then_some(true)), settings, ..repo })
    }
}

fn flag_as_written(text: &str) -> Option<String> {
    let spellings = ["absent", "0", "1", "True", "False", "Yes", "No"];
    spellings.into_iter().find(|spelling| spelling.eq_ignore_ascii_case(text)).map(Into::into)
}
