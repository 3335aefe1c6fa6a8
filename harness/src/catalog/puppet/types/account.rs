//! The `user` and `group` types.

use super::{Checked, Parameters};

#[derive(Debug, Clone, Default)]
pub struct User {
    pub name: String,
    /// `None` where nothing about the user is managed.
    pub present: Option<bool>,
    pub uid: Option<String>,
    /// A name or a number.
    pub gid: Option<String>,
    pub groups: Option<Vec<String>>,
    /// `membership => inclusive`: the user leaves all other groups.
    pub only_these_groups: bool,
    pub home: Option<String>,
    pub shell: Option<String>,
    pub comment: Option<String>,
    pub password: Option<String>,
    pub managehome: bool,
    pub system: bool,
    pub allowdupe: bool,
}

impl User {
    pub(super) fn read(parameters: &mut Parameters) -> Checked<Self> {
        const AGEING: [&str; 4] = ["expiry", "password_min_age", "password_max_age", "password_warn_days"];
        parameters.leave_out(&AGEING);
        if parameters.list("purge_ssh_keys").iter().any(|value| value != "false") {
            parameters.leave_out(&["purge_ssh_keys"]);
        }
        let groups = parameters.has("groups").then(|| parameters.list("groups"));
        let is_no_name = |group: &String| group.contains(',') || group.bytes().all(|digit| digit.is_ascii_digit());
        if groups.iter().flatten().any(is_no_name) {
            return Err(parameters.invalid("groups", "an array of names"));
        }
        let mut properties = ["uid", "gid", "groups", "home", "shell", "comment", "password"].iter().chain(&AGEING);
        let is_managed = properties.any(|name| parameters.has(name));
        let memberships = [("inclusive", true), ("minimum", false)];
        Ok(Self {
            name: parameters.name("name"),
            present: parameters.presence()?.or(is_managed.then_some(true)),
            uid: parameters.text("uid"),
            gid: parameters.text("gid"),
            groups,
            only_these_groups: parameters.choice("membership", &memberships)? == Some(true),
            home: parameters.text("home"),
            shell: parameters.text("shell"),
            comment: parameters.text("comment"),
            password: parameters.text("password"),
            managehome: parameters.is_on("managehome")?,
            system: parameters.is_on("system")?,
            allowdupe: parameters.is_on("allowdupe")?,
        })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Group {
    pub name: String,
    pub present: bool,
    pub gid: Option<String>,
    pub system: bool,
    pub allowdupe: bool,
}

impl Group {
    pub(super) fn read(parameters: &mut Parameters) -> Checked<Self> {
        parameters.leave_out(&["members"]);
        let number = |text: &str| text.parse::<i64>().ok().map(|gid| gid.to_string());
        Ok(Self {
            name: parameters.name("name"),
            present: parameters.presence()?.unwrap_or(true),
            gid: parameters.parsed("gid", "a number", number)?,
            system: parameters.is_on("system")?,
            allowdupe: parameters.is_on("allowdupe")?,
        })
    }
}
