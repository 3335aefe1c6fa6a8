//! The shapes that the format's keys are made of.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Mark;

pub(super) const AT: &str = "$at";
pub(super) const DATA: &str = "$data";

/// A value with its place.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct At<T> {
    pub value: T,
    pub mark: Mark,
}

/// A map in the file's order, with the place of each key.
#[derive(Debug, serde::Deserialize)]
#[serde(transparent)]
pub struct Entries<V>(pub IndexMap<At<String>, V>);

/// Text as a short form, or the full one.
#[derive(Debug)]
pub enum TextOr<T> {
    Text(String),
    Full(T),
}

/// Free-form data, which goes to another tool as it is.
#[derive(Debug)]
pub struct Data(pub serde_json::Value);

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<V> Default for Entries<V> {
    fn default() -> Self {
        Self(IndexMap::new())
    }
}

impl<T: Default> Default for TextOr<T> {
    fn default() -> Self {
        Self::Full(T::default())
    }
}

struct Shape<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(AT, Shape::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Shape<At<T>> {
    type Value = At<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value with its place")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<At<T>, A::Error> {
        let [line, column, literal] = map.next_key::<[u32; 3]>()?.unwrap_or_default();
        Ok(At { value: map.next_value()?, mark: Mark { line, column, literal: literal != 0 } })
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Shape::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de> + Default> Visitor<'de> for Shape<TextOr<T>> {
    type Value = TextOr<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a list or a map")
    }

    fn visit_unit<E: de::Error>(self) -> Result<TextOr<T>, E> {
        Ok(TextOr::default())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<TextOr<T>, E> {
        Ok(TextOr::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<TextOr<T>, A::Error> {
        T::deserialize(SeqAccessDeserializer::new(items)).map(TextOr::Full)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<TextOr<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(entries)).map(TextOr::Full)
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(DATA, Shape::<Self>(PhantomData))
    }
}

impl Visitor<'_> for Shape<Data> {
    type Value = Data;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("data")
    }

    fn visit_str<E: de::Error>(self, json: &str) -> Result<Data, E> {
        serde_json::from_str(json).map(Data).map_err(E::custom)
    }
}

macro_rules! schema {
    ($shape:ident $(<$inner:ident>)?, |$generator:pat_param| $schema:expr) => {
        impl$(<$inner: JsonSchema>)? JsonSchema for $shape$(<$inner>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

schema!(At<T>, |generator| generator.subschema_for::<T>());
schema!(Entries<V>, |generator| generator.subschema_for::<BTreeMap<String, V>>());
schema!(TextOr<T>, |generator| json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<T>()]}));
schema!(Data, |_| json_schema!({"type": ["string", "object"]}));
