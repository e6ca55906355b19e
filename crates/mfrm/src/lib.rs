//! Many-facet Rasch measurement for assessments marked by people.
